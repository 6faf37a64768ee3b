/* An AC refinement scan gives one more bit of each coefficient in its band. Its symbols count only
 * coefficients that are still 0. Each of the others, the block's history, gets one plain correction
 * bit after the symbol that passes it. So the bits can only be read by one who knows which block
 * they belong to. */
#pragma once

#include "jpeg/bit_reader.cuh"
#include "jpeg/scan_job.cuh"
#include "jpeg/select_bit.cuh"

/* A reader's state between two blocks. */
struct Place {
    uint32_t block, position;
    uint32_t run; /* blocks from here on that an earlier end of band covers */
};

/* A scan without restarts is cut into parts, which are read side by side. */
struct Part {
    /* From anchor.cu. A guess is at block 0 where none was made, and so is an anchor. */
    uint32_t guessed_block, guessed_position;
    Place anchor;
    /* The anchor's position less the guessed one, times 2, plus 1; 0 until it is found. */
    int miss;

    Place arrival; /* at the next anchor's block, or at the scan's end */
};

constexpr uint32_t MAX_PARTS = 128;

/* Finds anchors for the parts after the first, as far as it can. False: no room. */
bool anchor_record(Recorder *recorder, ScanJobs jobs);

/* The part of a block's history that lies in the scan's band, from bit 0 on. */
DEVICE History in_band(const ScanJob &job, History history)
{
    return history << (BLOCK_SIZE - 1 - job.last) >> (BLOCK_SIZE - 1 - job.last + job.first);
}

/* A block's history as a table, so that a symbol's correction bits are skipped in one step. Zeros
 * are the band's other coefficients, and are numbered from 0. */
struct Corrections {
    struct alignas(4) Head {
        uint16_t in_earlier_blocks; /* of those that are listed with it */
        uint8_t count;
        uint8_t last_zero; /* that ends the band; one past the last if history ends it */
    } head;
    uint8_t before_zero[BLOCK_SIZE];
};

DEVICE int band_width(const ScanJob &job)
{
    return job.last - job.first + 1;
}

DEVICE void list_corrections(int width, History band, uint32_t in_earlier_blocks, Corrections &list)
{
    int count = __popcll(band),
        last_zero = width - count - 1 + static_cast<int>(band >> (width - 1));
    list.head = {static_cast<uint16_t>(in_earlier_blocks), static_cast<uint8_t>(count),
                 static_cast<uint8_t>(last_zero)};
    uint8_t *next = list.before_zero;
    uint32_t corrections = 0;
#pragma unroll
    for (int i = 0; i < BLOCK_SIZE - 1; i++) {
        *next = static_cast<uint8_t>(corrections);
        if (band >> i & 1)
            corrections++;
        else
            next++;
    }
}

/* Whether a symbol that gets as far as `zero` fills the band's last place. */
DEVICE bool fills_band(int width, Corrections::Head head, int zero)
{
    return zero == head.last_zero && zero + head.count < width;
}

/* What a refinement scan says of a block. */
struct Refinement {
    History added;
    uint64_t corrections; /* the lowest bit is that of the history's last coefficient */
};

DEVICE void read_corrections(const uint32_t *stream, uint32_t &position, uint32_t count,
                             uint64_t &corrections)
{
    do {
        uint32_t taken = min(count, 32U);
        corrections = corrections << taken | uint64_t{bits_at(stream, position)} << taken >> 32;
        position += taken;
        count -= taken;
    } while (count > 0);
}

/* Reads one block of a scan that has been checked, and calls `add(zigzag, is_positive)` for each
 * new coefficient. `band` is the block's history, from in_band. */
template <class Visitor>
DEVICE Refinement read_refinement(const ScanJob &job, const Steps *table, BlockStart start,
                                  History band, Visitor add)
{
    const HuffmanCode *code = job.huffman.codes;
    const uint32_t *stream = job.stream;
    const uint32_t first = job.first, width = band_width(job);
    const BitSelector zero_places(~band);
    Refinement found = {};
    uint32_t position = start.position, zeros = 0, corrected = 0;
    while (start.has_symbols && zeros + corrected < width) {
        uint32_t window = bits_at(stream, position);
        uint32_t step = next_step(table, window, [=] { return code; });
        position += step_bits(step);
        if (is_end_of_band(step))
            break;
        zeros += step_advance(step);
        uint32_t place = zero_places.select(zeros - 1), passed = place + 1 - zeros;
        uint32_t count = passed - corrected;
        if (step_bits(step) + count < 32) { /* as nearly always, they are in the window */
            found.corrections =
                found.corrections << count | __funnelshift_l(window << step_bits(step), 0, count);
            position += count;
        } else {
            read_corrections(stream, position, count, found.corrections);
        }
        corrected = passed;
        if (step_value_bits(step)) {
            add(first + place, __funnelshift_l(window, 0, step) & 1);
            found.added |= History{1} << place;
        }
    }
    read_corrections(stream, position, __popcll(band) - corrected, found.corrections);
    found.added <<= first;
    return found;
}
