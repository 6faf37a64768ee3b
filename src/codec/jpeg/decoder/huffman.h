/* Tables that give a symbol's length, run and value in one look at the next bits, and often those
 * of the symbol after it too. */
#pragma once

#include "codec/jpeg/decoder/bits.h"
#include "codec/jpeg/decoder/block.h"

typedef enum {
    CODE_DC,
    CODE_AC,   /* of a sequential scan */
    CODE_BAND, /* of a progressive one, where the end of a block may stand for many */
} CodeKind;

/* A step takes at most this many bits, so that three fit between two refills. */
enum { MAX_STEP_BITS = REFILLED_BITS / 3 };
/* The advance of a symbol that ends the block. */
enum { END_OF_BLOCK = BLOCK_SIZE };

/* One symbol, or two. The look has to cover the last one only up to its sign, since its value then
 * differs by a constant from the number that all the step's bits spell. */
typedef struct {
    uint8_t length;  /* in bits; 0 if the look is too short to tell */
    uint8_t rest;    /* WORD_BITS - length */
    uint8_t advance; /* in zigzag order, up to the last symbol's coefficient */
    /* Of the first of two symbols. A lone one has 0, 1 and 0, and so stores a 0 where there is one.
     */
    uint8_t first_length, first_advance;
    int8_t first_value;
    uint16_t base;
} Step;

enum { MAX_SYMBOLS = 256 };
/* No 8-bit picture has a value of more bits. */
enum { MAX_DC_SIZE = 11, MAX_AC_SIZE = 10 };

/* What is needed to decode any symbol, slowly. */
typedef struct {
    CodeKind kind;
    int max_size; /* of a value, in bits; a larger one counts as damage */
    /* For each length: the first longer word, at the top of 16 bits; and where its symbols start,
     * less its first word. */
    uint16_t limits[MAX_CODE_BITS];
    int offsets[MAX_CODE_BITS];
    uint8_t spec[MAX_CODE_BITS + MAX_SYMBOLS];
    size_t spec_size;
} HuffmanCode;

enum { SHORT_LOOK = 9, LONG_LOOK = 11 };

/* Each look waits for the length of the one before. So the lengths stand once more by themselves,
 * where they are quicker to find and stay in the first cache. */

/* Steps of one symbol. It is quick to build. */
typedef struct {
    Step steps[1 << SHORT_LOOK];
    uint8_t lengths[1 << SHORT_LOOK];
    HuffmanCode code;
} ShortTable;

/* Steps of up to two AC symbols. */
typedef struct {
    Step steps[1 << LONG_LOOK];
    uint8_t lengths[1 << LONG_LOOK];
    HuffmanCode code;
} PairTable;

/* Either kind of table. */
typedef struct {
    const Step *steps;
    const uint8_t *lengths;
    const HuffmanCode *code;
    int look;
} TableView;

ALWAYS_INLINE TableView view_short(const ShortTable *table)
{
    return (TableView){table->steps, table->lengths, &table->code, SHORT_LOOK};
}

ALWAYS_INLINE TableView view_pairs(const PairTable *table)
{
    return (TableView){table->steps, table->lengths, &table->code, LONG_LOOK};
}

/* A table starts as all zeros. Building it again for the same code costs nothing. */
void short_table_build(ShortTable *table, HuffmanSpec spec, CodeKind kind, int max_size);
void pair_table_build(PairTable *table, HuffmanSpec spec);

/* For a word that a look does not cover. The step is for what is left of the symbol once the
 * returned number of bits is skipped. That is -1 for damage. */
int huffman_long_step(const HuffmanCode *code, uint64_t bits, Step *step);

/* The value of the step's last symbol, or the length of a run of ended blocks. */
ALWAYS_INLINE int16_t step_value(const Step *step, uint64_t bits)
{
    return (int16_t)(step->base + (bits >> step->rest));
}
