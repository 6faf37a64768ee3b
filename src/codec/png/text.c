#include "codec/png/text.h"

#include <libdeflate.h>
#include <string.h>
#include <strings.h>

#include "codec/metadata.h"

enum { MAX_KEYWORD_LENGTH = 79, FIRST_EXPANSION_GUESS = 4, NO_BREAK_SPACE = 0xa0 };

static void skip(Bytes *bytes, size_t count)
{
    bytes->data += count;
    bytes->size -= count;
}

static bool skip_past(Bytes *bytes, uint8_t terminator)
{
    const uint8_t *end = memchr(bytes->data, terminator, bytes->size);
    if (end)
        skip(bytes, (size_t)(end + 1 - bytes->data));
    return end != NULL;
}

/* Printable Latin-1, with single spaces only between words. */
static bool is_keyword(const char *keyword)
{
    size_t length = strlen(keyword);
    if (length == 0 || length > MAX_KEYWORD_LENGTH)
        return false;
    for (size_t i = 0; i < length; i++) {
        uint8_t letter = (uint8_t)keyword[i];
        if (letter < ' ' || (letter > '~' && letter <= NO_BREAK_SPACE))
            return false;
    }
    return keyword[0] != ' ' && keyword[length - 1] != ' ' && !strstr(keyword, "  ");
}

/* Finds the value as it is stored. False if the chunk is malformed. */
static bool find_value(const Chunk *chunk, Bytes *value, bool *compressed)
{
    *value = chunk->data;
    *compressed = false;
    if (!skip_past(value, '\0'))
        return false;
    if (chunk_is(chunk, "tEXt"))
        return true;
    if (!chunk_is(chunk, "iTXt")) {
        *compressed = true;
        return value->size && value->data[0] == 0 && skip_past(value, 0); /* method 0 is zlib */
    }
    if (value->size < 2 || value->data[0] > 1 || value->data[1] != 0)
        return false;
    *compressed = value->data[0];
    skip(value, 2);
    bool has_language = skip_past(value, '\0');
    return has_language && skip_past(value, '\0'); /* and the translated keyword */
}

/* Nothing records the inflated size, so the room doubles until it suffices or passes the limit. A
 * damaged stream is counted too, which bounds the time that a file can spend here. */
static bool inflate_value(TextReader *reader, Bytes *value, bool *intact, Error *err)
{
    if (!reader->inflater && !(reader->inflater = libdeflate_alloc_decompressor()))
        return error_out_of_memory(err);
    size_t allowance = MAX_METADATA_BYTES - reader->counted;
    size_t room = size_mul(value->size + 1, FIRST_EXPANSION_GUESS), at_least = value->size;
    for (;; room *= 2) {
        room = min_size(room, allowance);
        if (!buffer_reset(&reader->inflated, room, err))
            return false;
        size_t size = 0;
        enum libdeflate_result result = libdeflate_zlib_decompress(
            reader->inflater, value->data, value->size, reader->inflated.data, room, &size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            *intact = result == LIBDEFLATE_SUCCESS;
            *value = (Bytes){reader->inflated.data, size};
            return text_reader_count(reader, max_size(size, at_least), err);
        }
        if (room == allowance)
            return metadata_over_limit(err);
        at_least = room;
    }
}

bool chunk_has_text(const Chunk *chunk)
{
    return chunk_is(chunk, "tEXt") || chunk_is(chunk, "zTXt") || chunk_is(chunk, "iTXt") ||
           chunk_is(chunk, "iCCP");
}

bool text_reader_count(TextReader *reader, size_t size, Error *err)
{
    if (size > MAX_METADATA_BYTES - reader->counted)
        return metadata_over_limit(err);
    reader->counted += size;
    return true;
}

bool text_read(TextReader *reader, const Chunk *chunk, Text *text, Error *err)
{
    *text = (Text){0};
    bool compressed, intact = true;
    if (!chunk_is_intact(chunk) || !find_value(chunk, &text->value, &compressed))
        return text_reader_count(reader, chunk->whole.size, err);
    size_t stored = chunk->whole.size - (compressed ? text->value.size : 0);
    if (!text_reader_count(reader, stored, err))
        return false;
    if (compressed && !inflate_value(reader, &text->value, &intact, err))
        return false;
    /* A profile's name means nothing, so an odd one does no harm. */
    const char *keyword = (const char *)chunk->data.data;
    if (intact && (is_keyword(keyword) || chunk_is(chunk, "iCCP")))
        text->keyword = keyword;
    return true;
}

void text_reader_free(TextReader *reader)
{
    libdeflate_free_decompressor(reader->inflater);
    buffer_free(&reader->inflated);
    buffer_free(&reader->decoded);
}

const char *text_raw_profile_kind(const Text *text)
{
    static const char prefix[] = "Raw profile type ";
    size_t length = sizeof prefix - 1;
    return strncasecmp(text->keyword, prefix, length) == 0 ? text->keyword + length : NULL;
}

static int hex_digit(uint8_t letter)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    const char *found = memchr(digits, letter, sizeof digits - 1);
    return found ? (int)(found - digits) % 16 : -1;
}

bool text_decode_raw_profile(TextReader *reader, const Text *text, Bytes *profile, Error *err)
{
    enum { HEADING_LINES = 3 }; /* an empty one, the kind and the size */
    *profile = (Bytes){0};
    Bytes hex = text->value;
    for (int line = 0; line < HEADING_LINES; line++)
        if (!skip_past(&hex, '\n'))
            return true;
    if (!buffer_reset(&reader->decoded, hex.size / 2 + 1, err))
        return false;

    size_t digits = 0;
    for (size_t i = 0; i < hex.size; i++) {
        if (hex.data[i] <= ' ')
            continue;
        int digit = hex_digit(hex.data[i]);
        if (digit < 0)
            return true;
        uint8_t *byte = reader->decoded.data + digits / 2;
        *byte = (uint8_t)(digits % 2 ? *byte | digit : digit << 4);
        digits++;
    }
    *profile = (Bytes){reader->decoded.data, digits / 2};
    return true;
}

Bytes without_exif_label(Bytes exif)
{
    static const char label[] = "Exif\0";
    if (exif.size >= sizeof label && memcmp(exif.data, label, sizeof label) == 0)
        skip(&exif, sizeof label);
    return exif;
}
