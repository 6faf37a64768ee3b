/* One scan's coded data, which is unstuffed a window at a time, with its restart markers.
 *
 * Damage does not stop the reading, which stays within the window whatever the bits say. So the
 * inner loops have no way out, and their caller asks afterwards whether all was sound. */
#pragma once

#include "codec/jpeg/decoder/huffman.h"

/* No block takes more bytes than this, with what a BitReader reads ahead. */
enum { MAX_BLOCK_BYTES = 256, WINDOW_BYTES = 4096 };

typedef struct {
    BitReader bits;
    const uint8_t *advance_at; /* a block cannot begin past this until the window has moved on */
    bool is_damaged;
    Step long_step;

    /* A restart clears these. */
    int predictions[3];
    int ended_blocks; /* how many more have nothing new in this scan's band */

    int interval, mcus_to_restart, restarts;
    Bytes unread;
    bool is_at_marker; /* the window holds the interval's end */
    uint8_t *end;
    uint8_t window[WINDOW_BYTES + 2 * MAX_BLOCK_BYTES];
} ScanReader;

/* `data` starts at the first coded byte. `interval` is 0 if there are no restarts. */
void scan_reader_open(ScanReader *reader, Bytes data, int interval);
/* Steps over a restart marker if one is due, and says how many of `mcus` lie before the next. They
 * count as read. */
int scan_reader_begin_run(ScanReader *reader, int mcus);
/* Whether all that has been read is what libjpeg-turbo would read, without a word. */
bool scan_reader_is_sound(const ScanReader *reader);
/* After the last block: the marker that follows it directly, or 0. */
int scan_reader_end_marker(const ScanReader *reader);

/* Moves the window on, and returns where `next` now lies. */
const uint8_t *scan_reader_advance(ScanReader *reader, const uint8_t *next) __attribute__((cold));
/* As huffman_long_step, into `long_step`. Damage gives the end of a block. */
unsigned scan_reader_long_step(ScanReader *reader, const HuffmanCode *code, uint64_t bits)
    __attribute__((cold));

/* A loop works on a copy of the reader's bits, which these two take beside it. */

ALWAYS_INLINE void begin_block(ScanReader *reader, BitReader *bits)
{
    if (UNLIKELY(bits->next > reader->advance_at))
        bits->next = scan_reader_advance(reader, bits->next);
    bits_refill(bits);
}

ALWAYS_INLINE const Step *look_up_step(ScanReader *reader, BitReader *bits, TableView table,
                                       unsigned *length)
{
    size_t index = bits->bits >> (WORD_BITS - table.look);
    *length = table.lengths[index];
    if (!UNLIKELY(*length == 0))
        return &table.steps[index];
    bits_refill(bits);
    bits_skip(bits, scan_reader_long_step(reader, table.code, bits->bits));
    bits_refill(bits);
    *length = reader->long_step.length;
    return &reader->long_step;
}

/* Reads one symbol, and gives its value. */
ALWAYS_INLINE int read_symbol(ScanReader *reader, BitReader *bits, const ShortTable *table,
                              int *advance)
{
    unsigned length = 0;
    const Step *step = look_up_step(reader, bits, view_short(table), &length);
    int value = step_value(step, bits->bits);
    *advance = step->advance;
    bits_skip(bits, length);
    return value;
}

/* Reads a DC difference, and gives the component's new DC. */
ALWAYS_INLINE int read_dc(ScanReader *reader, BitReader *bits, const ShortTable *table,
                          int component)
{
    int advance = 0;
    return reader->predictions[component] += read_symbol(reader, bits, table, &advance);
}
