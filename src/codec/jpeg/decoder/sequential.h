/* Decodes the coefficients of a file that has one sequential scan. */
#pragma once

#include "codec/jpeg/decoder/scan_reader.h"

typedef struct BlockCoding BlockCoding;

/* How one of an MCU's blocks is coded. They form a ring, since a branch at the end of each MCU
 * would be guessed wrongly among the blocks' own. */
struct BlockCoding {
    const ShortTable *dc;
    const PairTable *ac;
    const BlockCoding *next;
    int component;
};

/* An index past the block's end means its last coefficient, as in libjpeg for an overlong run. */
enum { ZIGZAG_REACH = 3 * BLOCK_SIZE };

/* It starts as all zeros, and keeps its tables from one file to the next. */
typedef struct {
    PairTable ac[2];
    ShortTable dc[2];
    BlockCoding codings[MAX_BLOCKS_IN_MCU];
    int blocks_in_mcu;
    uint8_t places[ZIGZAG_REACH];
    ScanReader reader;
} SequentialDecoder;

void sequential_start(SequentialDecoder *decoder, const JpegScan *scan);
/* Decodes the next MCUs into blocks that are all zeros. False is for any doubt. */
bool sequential_decode(SequentialDecoder *decoder, Block *blocks, int mcus);
bool sequential_finish(const SequentialDecoder *decoder);
