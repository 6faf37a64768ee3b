/* Transforms and quantises one block of samples in one thread. */
#pragma once

#include "jpeg/bit_writer.cuh"
#include "jpeg/sample.cuh"

/* The block that a thread takes. */
struct Seat {
    bool is_chroma;
    int mcu;   /* within the tile */
    int place; /* among the MCU's luma blocks, or among its chroma blocks */
};

DEVICE Seat my_seat(TileOrder order)
{
    int me = static_cast<int>(threadIdx.x), in_chroma = me - order.first_chroma;
    if (in_chroma >= 0)
        return {true, in_chroma / 2, in_chroma % 2};
    return {false, me >> order.luma_shift, me & ((1 << order.luma_shift) - 1)};
}

DEVICE bool is_dummy(const EncodeJob &job, int mcu, Seat seat)
{
    if (job.layout != LAYOUT_420 || seat.is_chroma)
        return false;
    return is_dummy_block(mcu % job.mcus_across, mcu / job.mcus_across, seat.place,
                          job.in.shape.width, job.in.shape.height);
}

/* The DC value of the last real block up to `index`. */
DEVICE int latest_dc(const SharedBlock *blocks, const bool *dummies, unsigned index)
{
    while (dummies[index])
        index--;
    return blocks[index].coefficients[0];
}

/* Halves round away from zero, since the reciprocal is a little too large. It is not enough to move
 * any other quotient of a value below 2^21, and ours have 15 bits. */
DEVICE int16_t quantise(int value, int32_t reciprocal)
{
    return static_cast<int16_t>((int64_t{value} * reciprocal + (int64_t{1} << 31)) >> 32);
}

/* Replaces the block's samples by its quantised coefficients. Going column by column from the bytes
 * takes half the registers that a whole block of values would. */
DEVICE NonzeroMask transform_block(SharedBlock &block, const CodingTables &tables)
{
    uint32_t samples[COUNT(block.samples)];
#pragma unroll
    for (size_t i = 0; i < COUNT(samples); i++)
        samples[i] = block.samples[i];

    NonzeroMask nonzero = {};
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++) {
        int across[BLOCK_SIDE], values[BLOCK_SIDE];
#pragma unroll
        for (int row = 0; row < BLOCK_SIDE; row++)
            across[row] = forward_row(samples + 2 * row, column);
        forward_column(across, values);
        /* JPEG subtracts mid-gray from each sample first, which changes only the DC coefficient. */
        if (column == 0)
            values[0] -= BLOCK_SIZE * MID_GRAY;
#pragma unroll
        for (int row = 0; row < BLOCK_SIDE; row++) {
            int zigzag = zigzag_index(row, column);
            int16_t value = quantise(values[row], tables.reciprocals[column][row]);
            block.coefficients[zigzag] = value;
            if (value && zigzag)
                nonzero.halves[zigzag / 32] |= 1U << (31 - zigzag % 32);
        }
    }
    return nonzero;
}
