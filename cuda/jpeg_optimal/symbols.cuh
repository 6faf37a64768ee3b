/* The symbols and bits that one unit adds to a scan (ITU-T T.81, annexes F and G), for a writer or
 * a counter.
 *
 * libjpeg holds back the correction bits of a run of empty blocks until it knows the run's length.
 * In the file, then, each block has its symbols, the length of any run that starts at it, and the
 * correction bits that are left. So once the runs are known, blocks are coded apart. */
#pragma once

#include "jpeg_optimal/job.cuh"

DEVICE Mask band_of(ScanSpec spec)
{
    return (~Mask{0} >> spec.first) & (~Mask{0} << (BLOCK_SIZE - 1 - spec.last));
}

/* The coefficients after the last of these, or all if there is none. */
DEVICE Mask after_last(Mask mask)
{
    return ~mask & (mask - 1);
}

DEVICE NonzeroMask halves_of(Mask mask)
{
    return {{static_cast<uint32_t>(mask >> 32), static_cast<uint32_t>(mask)}};
}

/* A block in a progressive AC scan. */
struct Band {
    Mask fresh;       /* not 0 for the first time: each gets a symbol */
    Mask known;       /* not 0 since an earlier scan: each gets a correction bit */
    Mask corrections; /* those bits */
};

DEVICE Band band_in_scan(const BlockMasks &masks, ScanSpec spec)
{
    if (!spec.refines)
        return {masks.coarse & band_of(spec), 0, 0};
    Mask known = spec.shift ? masks.coarse : masks.coarse | masks.low_bits[1];
    Mask bits = spec.shift ? masks.low_bits[1] : masks.low_bits[0];
    return {bits & ~known & band_of(spec), known & band_of(spec), bits};
}

/* Correction bits that wait for the next symbol. */
struct Pending {
    uint64_t bits;
    uint32_t count;
};

DEVICE void hold(Pending &pending, bool bit)
{
    pending = {2 * pending.bits + bit, pending.count + 1};
}

template <class Writer>
DEVICE void put_pending(Writer &writer, Pending &pending)
{
    constexpr uint32_t MOST = 31, LOW_BITS = (1U << MOST) - 1;
#pragma unroll 1
    while (pending.count > MOST) {
        pending.count -= MOST;
        put_bits(writer, static_cast<uint32_t>(pending.bits >> pending.count), MOST);
        pending.bits &= (uint64_t{1} << pending.count) - 1;
    }
    put_bits(writer, pending.bits & LOW_BITS, pending.count);
    pending = {};
}

/* Returns the correction bits that follow the last symbol. */
template <class Writer, class Code>
DEVICE Pending put_refinements(Writer &writer, Code *codes, Band band, Mask negative, int first)
{
    Mask tail = after_last(band.fresh);
    Pending pending = {};
    int zeros_from = first; /* moves on for all but zeros */
    for_each_coefficient(halves_of(band.fresh | band.known), [&](int zigzag, Mask bit) {
#pragma unroll 1
        for (; zigzag - zeros_from >= 16 && !(tail & bit); zeros_from += 16) {
            put_symbol(writer, codes[SIXTEEN_ZEROS]);
            put_pending(writer, pending);
        }
        if (band.known & bit) {
            hold(pending, band.corrections & bit);
            zeros_from++;
            return;
        }
        put_symbol(writer, codes[16 * (zigzag - zeros_from) + 1], !(negative & bit));
        put_pending(writer, pending);
        zeros_from = zigzag + 1;
    });
    return pending;
}

template <class Writer, class Code>
DEVICE void put_run(Writer &writer, Code *codes, uint32_t length)
{
    uint32_t size = 32 - __clz(static_cast<int>(length / 2));
    put_symbol(writer, codes[16 * size]);
    put_bits(writer, length % (uint64_t{1} << size), size);
}

/* Gives a block's coarse values in turn, from number `skipped` on. */
struct ValueReader {
    const int16_t *next;
    uint32_t stride;

    __device__ int operator()(int /*zigzag*/)
    {
        int value = __ldg(next);
        next += stride;
        return value;
    }
};

DEVICE ValueReader read_values(const OptimalPicture &picture, uint32_t block, size_t skipped)
{
    return {picture.values + skipped * picture.block_count + block, picture.block_count};
}

/* `run` is the length of the run that starts at the block, or 0. */
template <class Writer, class Code>
DEVICE void put_band(Writer &writer, Code *codes, const OptimalScan &scan, uint32_t unit,
                     uint32_t run)
{
    const OptimalPicture &picture = *scan.picture;
    const ScanSpec spec = scan.spec;
    uint32_t block = scan.first_block + unit;
    BlockMasks masks = {__ldg(picture.coarse + block), 0, {}};
    Pending left = {};
    if (spec.refines) {
        masks.low_bits[0] = __ldg(picture.low_bits[0] + block);
        masks.low_bits[1] = __ldg(picture.low_bits[1] + block);
        left = put_refinements(writer, codes, band_in_scan(masks, spec),
                               __ldg(picture.negative + block), spec.first);
    } else {
        int skipped = __popcll(masks.coarse >> (BLOCK_SIZE - spec.first));
        put_coefficients(writer, codes, halves_of(band_in_scan(masks, spec).fresh), spec.first,
                         read_values(picture, block, skipped));
    }
    if (run)
        put_run(writer, codes, run);
    put_pending(writer, left);
}

DEVICE bool is_chroma_block(Layout layout, uint32_t place)
{
    return layout != LAYOUT_GRAY && place + 2 >= layout;
}

/* From the same component's block before. `place` is the block's within its MCU. */
DEVICE int dc_difference(const OptimalPicture &picture, uint32_t block, uint32_t place, int shift)
{
    Layout layout = picture.frame.layout;
    uint32_t back = layout;
    if (layout == LAYOUT_420 && !is_chroma_block(layout, place))
        back = place ? 1 : 3;
    int before = block >= back ? __ldg(picture.dc + block - back) : 0;
    return (__ldg(picture.dc + block) >> shift) - (before >> shift);
}

template <class Writer, class Code>
DEVICE void put_dc_values(Writer &writer, Code *tables, const OptimalScan &scan, uint32_t mcu)
{
    const OptimalPicture &picture = *scan.picture;
    const ScanSpec spec = scan.spec;
    Layout layout = picture.frame.layout;
    for (uint32_t place = 0, block = mcu * layout; place < layout; place++, block++) {
        if (spec.refines)
            put_bits(writer, __ldg(picture.dc + block) >> spec.shift & 1, 1);
        else
            put_value(writer, tables + is_chroma_block(layout, place) * OPTIMAL_SYMBOLS,
                      dc_difference(picture, block, place, spec.shift));
    }
}

template <class Writer, class Code>
DEVICE void put_whole_block(Writer &writer, Code *tables, const OptimalPicture &picture,
                            uint32_t block)
{
    uint32_t place = block % picture.frame.layout;
    Code *dc_codes = tables + is_chroma_block(picture.frame.layout, place) * 2 * OPTIMAL_SYMBOLS;
    put_block(writer, dc_codes, dc_codes + OPTIMAL_SYMBOLS, dc_difference(picture, block, place, 0),
              halves_of(__ldg(picture.coarse + block)), read_values(picture, block, 0));
}

template <class Writer, class Code>
DEVICE void put_unit(Writer &writer, Code *tables, const OptimalScan &scan, uint32_t unit,
                     uint32_t run)
{
    if (scan.spec.first > 0)
        put_band(writer, tables, scan, unit, run);
    else if (scan.spec.last == 0)
        put_dc_values(writer, tables, scan, unit);
    else
        put_whole_block(writer, tables, *scan.picture, unit);
}
