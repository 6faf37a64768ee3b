/* An AC refinement scan gives one more bit of each coefficient in its band. Its symbols count only
 * coefficients that are still 0. Each of the others, the block's history, gets one plain correction
 * bit after the symbol that passes it. So the bits can only be read by one who knows which block
 * they belong to. */
#pragma once

#include "jpeg/bit_reader.cuh"
#include "jpeg/scan_job.cuh"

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
    uint16_t in_earlier_blocks; /* of those that are listed with it */
    uint8_t zero_count;
    uint8_t last_zero; /* that ends the band; `zero_count` if history ends it */
    uint8_t before_zero[BLOCK_SIZE];
};

DEVICE void list_corrections(const ScanJob &job, History band, uint32_t in_earlier_blocks,
                             Corrections &list)
{
    uint32_t width = job.last - job.first + 1, zero_count = width - __popcll(band);
    list.in_earlier_blocks = static_cast<uint16_t>(in_earlier_blocks);
    list.zero_count = static_cast<uint8_t>(zero_count);
    list.last_zero = static_cast<uint8_t>(zero_count - 1 + (band >> (width - 1)));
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
DEVICE bool fills_band(const Corrections &list, int zero)
{
    return zero == list.last_zero && zero < list.zero_count;
}

/* Reads one block of a scan that has been checked. It calls `grow(zigzag, sign)` for each new
 * coefficient, and with a sign of 0 for each old one that grows. It returns the new ones. A warp
 * stays together best if its threads take one coefficient at a time. */
template <class Visitor>
DEVICE History read_refinement(const ScanJob &job, const Steps *table, BlockStart start,
                               History history, Visitor grow)
{
    constexpr uint32_t MAX_ADVANCE = 16, ENDLESS = 2 * BLOCK_SIZE;
    const HuffmanCode *code = job.huffman.codes;
    const uint32_t last = job.last;
    BitReader reader = reader_at(job.stream, start.position);
    History ahead = in_band(job, history), added = 0;
    uint32_t zeros_left = start.has_symbols ? 0 : ENDLESS;
    int sign = 0;
    for (uint32_t zigzag = job.first; zigzag <= last && (ahead || zeros_left <= MAX_ADVANCE);
         zigzag++, ahead >>= 1) {
        if (zeros_left == 0) {
            uint32_t window = reader_peek(reader);
            uint32_t step = next_step(table, window, [=] { return code; });
            reader_skip(reader, step_bits(step));
            zeros_left = is_end_of_band(step) ? ENDLESS : step_advance(step);
            sign = step_value(step, window);
        }
        bool is_old = ahead & 1;
        zeros_left -= !is_old;
        bool is_new = zeros_left == 0 && sign != 0;
        if (is_old ? reader_peek(reader) >> 31 : is_new)
            grow(zigzag, is_old ? 0 : sign);
        added |= History{is_new} << zigzag;
        reader_skip(reader, is_old);
    }
    return added;
}
