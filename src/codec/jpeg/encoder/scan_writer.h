/* Writes a scan's symbols in a Huffman code. */
#pragma once

#include "codec/jpeg/encoder/tokens.h"
#include "core/buffer.h"

/* For each index: its codeword, with zeros where the extra bits go, and the length of both. */
typedef struct {
    uint32_t words[INDEX_COUNT];
    uint8_t lengths[INDEX_COUNT];
} ScanCode;

typedef struct {
    Buffer *file;
    ScanCode code;
    uint64_t bits, count; /* the lowest `count` bits are less than a byte, and not yet written */
} ScanWriter;

bool scan_write_symbols(ScanWriter *writer, const SymbolList *list, Error *err);
bool scan_write_tokens(ScanWriter *writer, const TokenChunk *chunk, Error *err);
/* Fills the last byte with ones. */
bool scan_write_end(ScanWriter *writer, Error *err);

static inline void scan_code_set(ScanCode *code, int index, uint32_t word, int length, int extra)
{
    code->words[index] = word << extra;
    code->lengths[index] = (uint8_t)(length + extra);
}
