#include "codec/jpeg/decoder/sequential.h"

#include "codec/jpeg/markers.h"

enum { LAST = BLOCK_SIZE - 1 };

void sequential_start(SequentialDecoder *decoder, const JpegScan *scan)
{
    for (int i = 0; i < min_int(scan->components, 2); i++) {
        short_table_build(&decoder->dc[i], scan->dc[i], CODE_DC, MAX_DC_SIZE);
        pair_table_build(&decoder->ac[i], scan->ac[i]);
    }
    McuGrid grid = mcu_grid(scan);
    decoder->blocks_in_mcu = grid.blocks;
    for (int i = 0; i < grid.blocks; i++) {
        int component = component_of_block(grid, i);
        decoder->codings[i] = (BlockCoding){.dc = &decoder->dc[component > 0],
                                            .ac = &decoder->ac[component > 0],
                                            .next = &decoder->codings[(i + 1) % grid.blocks],
                                            .component = component};
    }
    for (int zigzag = 0; zigzag < ZIGZAG_REACH; zigzag++)
        decoder->places[zigzag] = (uint8_t)block_place_of_zigzag(min_int(zigzag, LAST));
    scan_reader_open(&decoder->reader, scan->data, scan->restart_interval);
}

/* Stores the coefficients of one step, and says whether the block goes on. A symbol with no value
 * stores a 0 where there is one already, which is cheaper than a branch. */
ALWAYS_INLINE bool take_step(SequentialDecoder *decoder, BitReader *bits, const PairTable *table,
                             Block *block, size_t *zigzag)
{
    unsigned length = 0;
    const Step *step = look_up_step(&decoder->reader, bits, view_pairs(table), &length);
    size_t first = *zigzag + step->first_advance, last = *zigzag + step->advance;
    int16_t value = step_value(step, bits->bits);
    block->at[decoder->places[first]] = (int16_t)step->first_value;
    *zigzag = last;
    /* A block that is full has no symbol to end it, so the second may be the next block's. */
    if (last >= LAST && UNLIKELY(first >= LAST) && step->first_length) {
        bits_skip(bits, step->first_length);
        return false;
    }
    block->at[decoder->places[last]] = value;
    bits_skip(bits, length);
    return last < LAST;
}

ALWAYS_INLINE void decode_block(SequentialDecoder *decoder, BitReader *bits,
                                const BlockCoding *coding, Block *block)
{
    begin_block(&decoder->reader, bits);
    block->at[0] = (int16_t)read_dc(&decoder->reader, bits, coding->dc, coding->component);
    const PairTable *table = coding->ac;
    for (size_t zigzag = 0;;) {
        if (!take_step(decoder, bits, table, block, &zigzag))
            return;
        if (!take_step(decoder, bits, table, block, &zigzag))
            return;
        bits_refill(bits);
        if (!take_step(decoder, bits, table, block, &zigzag))
            return;
    }
}

static WITH_BMI2 void decode_run(SequentialDecoder *decoder, Block *block, const Block *end)
{
    BitReader bits = decoder->reader.bits;
    for (const BlockCoding *coding = decoder->codings; block < end; block++, coding = coding->next)
        decode_block(decoder, &bits, coding, block);
    decoder->reader.bits = bits;
}

bool sequential_decode(SequentialDecoder *decoder, Block *blocks, int mcus)
{
    while (mcus > 0) {
        int run = scan_reader_begin_run(&decoder->reader, mcus);
        Block *end = blocks + (ptrdiff_t)run * decoder->blocks_in_mcu;
        decode_run(decoder, blocks, end);
        blocks = end;
        mcus -= run;
    }
    return scan_reader_is_sound(&decoder->reader);
}

bool sequential_finish(const SequentialDecoder *decoder)
{
    return scan_reader_end_marker(&decoder->reader) == MARKER_EOI;
}
