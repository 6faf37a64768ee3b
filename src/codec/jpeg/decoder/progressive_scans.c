#include "codec/jpeg/decoder/progressive_scans.h"

static int16_t shifted(int value, int low_bit)
{
    return (int16_t)((unsigned)value << low_bit);
}

WITH_BMI2 void read_first_dc(ScanState *scan, const ScanRun *run)
{
    ScanReader *reader = &scan->reader;
    BitReader bits = reader->bits;
    int first_component = scan->spec->first_component, low_bit = scan->spec->low_bit;
    for (int column = run->first; column < run->end; column++) {
        Block *blocks = &run->blocks[run_block(run, column)];
        for (int i = 0; i < run->blocks_in_unit; i++) {
            int index = component_of_block(run->grid, run->offset + i) - first_component;
            begin_block(reader, &bits);
            blocks[i].at[0] = shifted(read_dc(reader, &bits, &scan->tables[index], index), low_bit);
        }
    }
    reader->bits = bits;
}

WITH_BMI2 void refine_dc(ScanState *scan, const ScanRun *run)
{
    ScanReader *reader = &scan->reader;
    BitReader bits = reader->bits;
    int low_bit = scan->spec->low_bit;
    for (int column = run->first; column < run->end; column++) {
        Block *blocks = &run->blocks[run_block(run, column)];
        begin_block(reader, &bits);
        for (int i = 0; i < run->blocks_in_unit; i++)
            blocks[i].at[0] = (int16_t)(blocks[i].at[0] | bits_take(&bits, 1) << low_bit);
    }
    reader->bits = bits;
}

/* A scan's band, by coefficient_bit, which falls as the scan goes on. */
typedef struct {
    int before, last, low_bit;
    CoefficientSet all;
    const uint8_t *places;
} Band;

static Band band_of(const ScanState *scan, const ScanRun *run)
{
    const ProgressiveScan *spec = scan->spec;
    int before = coefficient_bit(spec->first - 1), last = coefficient_bit(spec->last);
    return (Band){before, last, spec->low_bit, (1ull << before) - (1ull << last), run->places};
}

/* Returns the coefficients that are not zero. */
ALWAYS_INLINE CoefficientSet read_block(ScanState *scan, BitReader *bits, Band band, Block *block)
{
    ScanReader *reader = &scan->reader;
    CoefficientSet nonzero = 0;
    begin_block(reader, bits);
    for (int at = band.before; at > band.last; bits_refill(bits)) {
        int advance = 0, value = read_symbol(reader, bits, scan->tables, &advance);
        at -= advance;
        if (at < band.last) {
            reader->is_damaged |= advance != END_OF_BLOCK;
            reader->ended_blocks = max_int(value - 1, 0);
            break;
        }
        block->at[band.places[at]] = shifted(value, band.low_bit);
        nonzero |= (CoefficientSet)(value != 0) << at;
    }
    return nonzero;
}

WITH_BMI2 void read_first_band(ScanState *scan, const ScanRun *run)
{
    ScanReader *reader = &scan->reader;
    BitReader bits = reader->bits;
    Band band = band_of(scan, run);
    for (int column = run->first;; column++) {
        int ended = min_int(reader->ended_blocks, run->end - column);
        reader->ended_blocks -= ended;
        column += ended;
        if (column == run->end)
            break;
        int index = run_block(run, column);
        run->nonzero[index] |= read_block(scan, &bits, band, &run->blocks[index]);
    }
    reader->bits = bits;
}

/* The coefficients that were non-zero already each get a bit, in their order, wherever the scan
 * passes them. Those of a block are gathered in one word. */
typedef struct {
    uint64_t bits;
    int awaited;
} Corrections;

/* It follows a refill, and leaves enough bits for a step. */
ALWAYS_INLINE void gather(Corrections *corrections, BitReader *bits, int count)
{
    enum { AT_ONCE = REFILLED_BITS - MAX_STEP_BITS };
    corrections->awaited -= count;
    if (UNLIKELY(count > AT_ONCE)) {
        corrections->bits = corrections->bits << AT_ONCE | bits_take(bits, AT_ONCE);
        bits_refill(bits);
        count -= AT_ONCE;
    }
    corrections->bits = corrections->bits << count | bits_take(bits, (unsigned)count);
}

/* A symbol's run counts only the coefficients that are still zero, so it picks one of their set,
 * and all between it and the last one are corrections. Returns those that become non-zero. */
ALWAYS_INLINE WITH_BMI2 CoefficientSet read_refinements(ScanState *scan, BitReader *bits, Band band,
                                                        CoefficientSet zeros, Block *block,
                                                        Corrections *corrections)
{
    ScanReader *reader = &scan->reader;
    CoefficientSet fresh = 0;
    int zeros_left = __builtin_popcountll(zeros);
    for (int last = band.before; last > band.last;) {
        int advance = 0, value = read_symbol(reader, bits, scan->tables, &advance);
        bits_refill(bits);
        zeros_left -= advance;
        if (zeros_left < 0) {
            reader->is_damaged |= advance != END_OF_BLOCK;
            reader->ended_blocks = max_int(value - 1, 0);
            break;
        }
        CoefficientSet picked = bits_deposit(1ull << zeros_left, zeros);
        int at = __builtin_ctzll(picked);
        gather(corrections, bits, last - advance - at);
        block->at[band.places[at]] = shifted(value, band.low_bit);
        fresh |= value ? picked : 0;
        last = at;
    }
    return fresh;
}

WITH_BMI2 void refine_band(ScanState *scan, const ScanRun *run)
{
    ScanReader *reader = &scan->reader;
    BitReader bits = reader->bits;
    Band band = band_of(scan, run);
    for (int column = run->first; column < run->end; column++) {
        int index = run_block(run, column);
        CoefficientSet known = run->nonzero[index] & band.all;
        Corrections corrections = {.awaited = __builtin_popcountll(known)};
        begin_block(reader, &bits);
        if (reader->ended_blocks > 0)
            reader->ended_blocks--;
        else
            run->nonzero[index] |= read_refinements(scan, &bits, band, band.all & ~known,
                                                    &run->blocks[index], &corrections);
        gather(&corrections, &bits, corrections.awaited);
        run->corrections[index] = bits_deposit(corrections.bits, known);
    }
    reader->bits = bits;
}
