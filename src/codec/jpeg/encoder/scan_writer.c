#include "codec/jpeg/encoder/scan_writer.h"

#include <endian.h>
#include <string.h>

/* A symbol takes at most 26 bits with its extra ones, so two fit between flushes. */
enum { MAX_SYMBOL_BYTES = 4 };

typedef struct {
    uint8_t *out;
    uint64_t bits, count;
} BitWriter;

ALWAYS_INLINE void put(BitWriter *writer, const ScanCode *code, size_t index, uint64_t extra)
{
    uint64_t length = code->lengths[index];
    writer->bits = writer->bits << length | (code->words[index] | extra);
    writer->count += length;
}

ALWAYS_INLINE void put_held(BitWriter *writer, const ScanCode *code, size_t token)
{
    put(writer, code, token >> TOKEN_BITS, token & TOKEN_MASK);
}

/* Stores eight bytes, and keeps those that are complete. */
ALWAYS_INLINE void flush(BitWriter *writer)
{
    uint64_t bytes = htobe64(writer->bits << (-writer->count & 63));
    memcpy(writer->out, &bytes, sizeof bytes);
    writer->out += writer->count / 8;
    writer->count %= 8;
}

/* Adds the bytes to the file, with a zero after each FF. Those are rare, so it is quicker to look
 * for them afterwards than with every symbol. */
static bool stuff(ScanWriter *writer, const uint8_t *bytes, BitWriter written, Error *err)
{
    Buffer *file = writer->file;
    size_t left = (size_t)(written.out - bytes);
    writer->bits = written.bits;
    writer->count = written.count;
    if (!buffer_reserve(file, file->size + 2 * left, err))
        return false;
    while (left) {
        const uint8_t *full = memchr(bytes, 0xff, left);
        size_t size = full ? (size_t)(full - bytes) + 1 : left;
        memcpy(file->data + file->size, bytes, size);
        file->size += size;
        if (full)
            file->data[file->size++] = 0;
        bytes += size;
        left -= size;
    }
    return true;
}

WITH_BMI2 bool scan_write_symbols(ScanWriter *writer, const SymbolList *list, Error *err)
{
    uint8_t bytes[LIST_ROOM * MAX_SYMBOL_BYTES];
    BitWriter bits = {bytes, writer->bits, writer->count};
    size_t count = (size_t)list->count, i = count % 2;
    if (i) {
        put(&bits, &writer->code, list->indexes[0], list->extras[0]);
        flush(&bits);
    }
    for (; i < count; i += 2) {
        put(&bits, &writer->code, list->indexes[i], list->extras[i]);
        put(&bits, &writer->code, list->indexes[i + 1], list->extras[i + 1]);
        flush(&bits);
    }
    return stuff(writer, bytes, bits, err);
}

WITH_BMI2 bool scan_write_tokens(ScanWriter *writer, const TokenChunk *chunk, Error *err)
{
    uint8_t bytes[CHUNK_TOKENS * MAX_SYMBOL_BYTES];
    BitWriter bits = {bytes, writer->bits, writer->count};
    size_t count = (size_t)chunk->count, i = count % 2;
    if (i) {
        put_held(&bits, &writer->code, chunk->tokens[0]);
        flush(&bits);
    }
    for (; i < count; i += 2) {
        put_held(&bits, &writer->code, chunk->tokens[i]);
        put_held(&bits, &writer->code, chunk->tokens[i + 1]);
        flush(&bits);
    }
    return stuff(writer, bytes, bits, err);
}

bool scan_write_end(ScanWriter *writer, Error *err)
{
    uint8_t bytes[sizeof(uint64_t)];
    uint64_t padding = -writer->count % 8;
    BitWriter bits = {bytes, ~(~writer->bits << padding), writer->count + padding};
    flush(&bits);
    return stuff(writer, bytes, bits, err);
}
