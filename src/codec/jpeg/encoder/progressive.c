#include "codec/jpeg/encoder/progressive.h"

#include <stdlib.h>

/* The highest `count` bits, for a count of 0 to 63. */
ALWAYS_INLINE uint64_t highest(uint64_t bits, int count)
{
    return bits >> 1 >> (63 - count);
}

/* Writes the highest `count` bits. The first token is stored even for none, to save a branch. */
ALWAYS_INLINE Token *put_raw(Token *out, uint64_t bits, int count)
{
    for (; count > TOKEN_BITS; count -= TOKEN_BITS, bits <<= TOKEN_BITS)
        *out++ = raw_token(TOKEN_BITS, (unsigned)highest(bits, TOKEN_BITS));
    *out = raw_token(count, (unsigned)highest(bits, count));
    return out + (count > 0);
}

ALWAYS_INLINE void end_run(EobRun *run)
{
    if (run->blocks == 0)
        return;
    int size = magnitude_size(run->blocks) - 1;
    put_token(run->symbol, symbol_index(size, INDEX_EOB), run->blocks - (1U << size), size);
    *run = (EobRun){0};
}

/* Adds a block to the run, with the highest `count` bits of `corrections`. */
ALWAYS_INLINE Token *extend_run(Token *out, EobRun *run, uint64_t corrections, int count)
{
    if (run->blocks++ == 0) {
        run->symbol = out;
        out[1] = raw_token(0, 0);
        out += 2;
    }
    out = put_raw(out, corrections, count);
    run->correction_bits += (uint32_t)count;
    if (eob_run_is_full(run->blocks, run->correction_bits))
        end_run(run);
    return out;
}

/* A block in the first scan of a band. */
ALWAYS_INLINE Token *put_first(Token *out, EobRun *run, ScanSpec scan, const QuantisedBlock *block,
                               const BlockMasks *masks)
{
    uint64_t band = ~(UINT64_MAX >> (scan.last - scan.first + 1));
    uint64_t coded = masks->reaches[scan.shift] << (scan.first - 1) & band;
    if (!coded)
        return extend_run(out, run, 0, 0);
    end_run(run);
    const int16_t *next = block->values + scan.first;
    do {
        int zeros = __builtin_clzll(coded), value = next[zeros];
        next += zeros + 1;
        coded = coded << 1 << zeros;
        for (; zeros > LONGEST_ZERO_RUN; zeros -= LONGEST_ZERO_RUN + 1)
            *out++ = make_token(INDEX_ZRL, 0);
        unsigned magnitude = (unsigned)abs(value) >> scan.shift;
        int size = magnitude_size(magnitude);
        out =
            put_token(out, symbol_index(zeros, size), value_bits(magnitude, size, value < 0), size);
    } while (coded);
    return next > block->values + scan.last ? out : extend_run(out, run, 0, 0);
}

/* What is left of a block in a refining scan, from the highest bits down. */
typedef struct {
    uint64_t known,
        fresh; /* the coefficients that were not zero before, and those that join them */
    uint64_t positive, corrections;
} Refinement;

ALWAYS_INLINE int known_among(const Refinement *left, int span)
{
    return __builtin_popcountll(highest(left->known, span));
}

ALWAYS_INLINE void pass_over(Refinement *left, int span, int known)
{
    left->known <<= span;
    left->fresh <<= span;
    left->positive <<= span;
    left->corrections <<= known;
}

/* The symbol for 16 zeros, and the corrections of the known coefficients among them. */
ALWAYS_INLINE Token *put_zeros(Token *out, Refinement *left)
{
    enum { ZEROS = LONGEST_ZERO_RUN + 1 };
    int known = 0;
    while (known_among(left, ZEROS + known) > known)
        known = known_among(left, ZEROS + known);
    *out = make_token(INDEX_ZRL, 0);
    out = put_raw(out + 1, left->corrections, known);
    pass_over(left, ZEROS + known, known);
    return out;
}

/* The next fresh coefficient. Its token holds its sign and the first few corrections before it. */
ALWAYS_INLINE Token *put_fresh(Token *out, Refinement *left)
{
    int span = __builtin_clzll(left->fresh), known = known_among(left, span);
    if (__builtin_expect(span - known > LONGEST_ZERO_RUN, 0))
        return put_zeros(out, left);
    uint64_t extra = (left->positive << span & 1ULL << 63) | left->corrections >> 1;
    int length = min_int(1 + known, TOKEN_BITS);
    *out++ = make_token(symbol_index(span - known, length), (unsigned)(extra >> (64 - length)));
    if (known >= TOKEN_BITS)
        out = put_raw(out, extra << TOKEN_BITS, 1 + known - TOKEN_BITS);
    pass_over(left, span + 1, known);
    return out;
}

/* A block in a scan that adds one bit to all its AC coefficients. */
ALWAYS_INLINE Token *put_refinement(Token *out, EobRun *run, int bit, const BlockMasks *masks)
{
    enum { LAST_COEFFICIENT = 1 << 1 };
    uint64_t known = masks->reaches[bit + 1], fresh = masks->reaches[bit] & ~known;
    Refinement left = {known, fresh, ~masks->negative, masks->corrections[bit]};
    if (fresh) {
        end_run(run);
        while (left.fresh)
            out = put_fresh(out, &left);
        if (fresh & LAST_COEFFICIENT)
            return out;
    }
    return extend_run(out, run, left.corrections, __builtin_popcountll(left.known));
}

WITH_BMI2 static bool add_ac(HeldScan *scan, const BlockRow *row, const BlockMasks *masks,
                             TokenPool *pool, Error *err)
{
    const ScanSpec spec = scan->spec;
    for (int i = 0; i < row->count;) {
        TokenRoom room = tokens_open(&scan->tokens, pool, err);
        if (!room.next)
            return false;
        EobRun run = scan->run;
        if (spec.refines)
            for (; i < row->count && room.next <= room.limit; i++)
                room.next = put_refinement(room.next, &run, spec.shift, &masks[i]);
        else
            for (; i < row->count && room.next <= room.limit; i++)
                room.next = put_first(room.next, &run, spec, block_in_row(row, i), &masks[i]);
        scan->run = run;
        tokens_commit(&scan->tokens, room.next);
    }
    return true;
}

/* Takes a row through all of its component's scans, a few blocks at a time. */
static bool add_blocks(HeldScan *scans, int count, const McuRow *mcus, int component, int line,
                       TokenPool *pool, Error *err)
{
    enum { BLOCKS_AT_ONCE = 64 };
    BlockRow row = mcu_row_blocks(mcus, component, line), part = row;
    for (int first = 0; first < row.count; first += BLOCKS_AT_ONCE) {
        BlockMasks masks[BLOCKS_AT_ONCE];
        part.first = block_in_row(&row, first);
        part.count = min_int(BLOCKS_AT_ONCE, row.count - first);
        mcus->kernels->find_masks(&part, masks);
        for (int i = 0; i < count; i++)
            if (scans[i].spec.component == component && !add_ac(&scans[i], &part, masks, pool, err))
                return false;
    }
    return true;
}

ALWAYS_INLINE Token *put_dc_steps(Token *out, const QuantisedBlock *blocks, int count)
{
    for (int i = 0; i < count; i++) {
        int step = blocks[i].dc_step, size = magnitude_size((unsigned)abs(step));
        int index = symbol_index(size, INDEX_DC) | blocks[i].is_chroma * INDEX_CHROMA;
        out = put_token(out, index, value_bits((unsigned)abs(step), size, step < 0), size);
    }
    return out;
}

ALWAYS_INLINE Token *put_dc_bits(Token *out, const QuantisedBlock *blocks, int count, int bit)
{
    unsigned bits = 0;
    for (int i = 0; i < count; i++)
        bits = bits << 1 | ((unsigned)blocks[i].values[0] >> bit & 1);
    *out = raw_token(count, bits);
    return out + 1;
}

WITH_BMI2 static bool add_dc(HeldScan *scan, const McuRow *row, TokenPool *pool, Error *err)
{
    int blocks = mcu_row_block_count(row);
    for (int i = 0; i < blocks;) {
        TokenRoom room = tokens_open(&scan->tokens, pool, err);
        if (!room.next)
            return false;
        for (; i < blocks && room.next <= room.limit; i += TOKEN_BITS) {
            int count = min_int(TOKEN_BITS, blocks - i);
            room.next = scan->spec.refines
                            ? put_dc_bits(room.next, row->blocks + i, count, scan->spec.shift)
                            : put_dc_steps(room.next, row->blocks + i, count);
        }
        tokens_commit(&scan->tokens, room.next);
    }
    return true;
}

bool progressive_add_row(HeldScan *scans, int count, const McuRow *row, TokenPool *pool, Error *err)
{
    for (int i = 0; i < count; i++)
        if (scans[i].spec.component == ALL_COMPONENTS && !add_dc(&scans[i], row, pool, err))
            return false;
    for (int component = 0; component < row->shape.channels; component++)
        for (int line = 0; line < (component ? 1 : row->factor); line++)
            if (!add_blocks(scans, count, row, component, line, pool, err))
                return false;
    return true;
}

void progressive_end(HeldScan *scan)
{
    end_run(&scan->run);
}
