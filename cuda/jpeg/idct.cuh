/* A thread decodes one block's coefficients into shared memory, and transforms them in registers.
 * A picture is declined if a block is not safe, as codec/jpeg/dct.h has it. */
#pragma once

#include "jpeg/dct.cuh"
#include "jpeg/planes.cuh"
#include "ops/words.cuh"

constexpr int IDCT_THREADS = 128;

/* A coefficient adds at most a quarter of itself to a sample, and DC an eighth. So a block whose AC
 * magnitudes and half its DC sum to no more than this, as most do, is safe with no further check.
 */
constexpr uint32_t SURELY_SAFE_SUM = 2000;

/* The padding keeps the threads' 16-byte accesses in different banks. */
struct alignas(16) Coefficients {
    int16_t values[BLOCK_SIZE], padding[8];
};

struct IdctParams {
    const PlaneJob *jobs;
    TileMap map;
};

/* Of a block's dequantised AC values. */
struct Magnitudes {
    uint32_t sum, bits;
};

/* A block of a component, as one scan counts it. */
struct BlockPlace {
    uint32_t mcu, index;
};

DEVICE BlockPlace find_block(const ComponentScan &part, uint32_t x, uint32_t y)
{
    uint32_t x_mask = part.h_factor - 1, y_mask = part.v_factor - 1; /* factors are 1 or 2 */
    uint32_t mcu = (y >> y_mask) * part.scan->mcus_across + (x >> x_mask);
    uint32_t in_mcu = part.first_in_mcu + (y & y_mask) * part.h_factor + (x & x_mask);
    return {mcu, mcu * part.scan->blocks_in_mcu + in_mcu};
}

/* The head of the component's block at (x, y), with the sum counted from the last restart. */
DEVICE BlockHead find_head(const ComponentScan &part, uint32_t x, uint32_t y)
{
    const ScanJob &scan = *part.scan;
    BlockPlace place = find_block(part, x, y);
    BlockHead head = scan.heads[place.index];
    if (place.mcu >= scan.mcus_in_interval) {
        uint32_t before_restart = place.mcu - place.mcu % scan.mcus_in_interval - 1;
        uint32_t last_in_mcu = part.first_in_mcu + part.h_factor * part.v_factor - 1;
        head.dc_sum -= scan.heads[before_restart * scan.blocks_in_mcu + last_in_mcu].dc_sum;
    }
    return head;
}

DEVICE void clear_coefficients(Coefficients &block)
{
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++)
        reinterpret_cast<uint4 *>(block.values)[row] = {};
}

DEVICE void load_coefficients(const Coefficients &block, int *values)
{
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++) {
        int4 loaded = reinterpret_cast<const int4 *>(block.values)[row];
        int pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
        for (int pair = 0; pair < 4; pair++) {
            values[row * BLOCK_SIDE + 2 * pair] = static_cast<int16_t>(pairs[pair]);
            values[row * BLOCK_SIDE + 2 * pair + 1] = pairs[pair] >> 16;
        }
    }
}

/* After the first pass. Columns that the second one gives no weight are never computed. */
template <int SIZE>
DEVICE bool are_safe_columns(const int *values)
{
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < SIZE * BLOCK_SIDE; i++)
        bits |= dct_weight(SIZE, 0, i % BLOCK_SIDE) ? abs(values[i]) : 0;
    return bits >> SAFE_BITS == 0;
}

template <int SIZE>
DEVICE bool are_safe_samples(const int *values)
{
    int lowest = MID_GRAY, highest = MID_GRAY;
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++) {
        lowest = min(lowest, values[i / SIZE * BLOCK_SIDE + i % SIZE]);
        highest = max(highest, values[i / SIZE * BLOCK_SIDE + i % SIZE]);
    }
    return is_safe_sample(lowest) && is_safe_sample(highest);
}

template <int SIZE>
DEVICE void store_row(uint8_t *to, const int *row)
{
    uint32_t first = pack_clamped({row[0], row[1], row[2], row[3]});
    if constexpr (SIZE == 2)
        *reinterpret_cast<uint16_t *>(to) = static_cast<uint16_t>(first);
    else if constexpr (SIZE == 4)
        *reinterpret_cast<uint32_t *>(to) = first;
    else
        *reinterpret_cast<uint2 *>(to) = {first, pack_clamped({row[4], row[5], row[6], row[7]})};
}

/* Writes the samples of the plane's block (x, y). False: it is not safe. */
template <int SIZE>
DEVICE bool transform(const Coefficients &block, bool is_surely_safe, const Image &out, int x,
                      int y)
{
    int values[BLOCK_SIZE];
    load_coefficients(block, values);
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++)
        inverse_pass<SIZE, BLOCK_SIDE, idct_column_shift(SIZE)>(values + column, 0);
    if (!is_surely_safe && !are_safe_columns<SIZE>(values))
        return false;
#pragma unroll
    for (int row = 0; row < SIZE; row++)
        inverse_pass<SIZE, 1, idct_row_shift(SIZE)>(values + row * BLOCK_SIDE, MID_GRAY);
    if (!is_surely_safe && !are_safe_samples<SIZE>(values))
        return false;

    uint8_t *to = image_row(&out, y * SIZE) + x * SIZE;
    int rows_left = out.shape.height - y * SIZE;
#pragma unroll
    for (int row = 0; row < SIZE; row++, to += out.stride)
        if (row < rows_left)
            store_row<SIZE>(to, values + row * BLOCK_SIDE);
    return true;
}

/* At 1/8, a block's one sample comes from its dequantised DC value. False: it is not safe. */
DEVICE bool write_mean(int dc, const Image &out, int x, int y)
{
    int sample = idct_mean(dc);
    image_row(&out, y)[x] = clamp_byte(sample);
    return is_safe_sample(sample);
}

/* For the other sizes. False: the block is not safe. */
DEVICE bool write_samples(Coefficients &block, int dc, Magnitudes ac, int side, const Image &out,
                          int x, int y)
{
    if ((ac.bits | abs(dc)) >> SAFE_BITS)
        return false;
    bool is_surely_safe = ac.sum + abs(dc) / 2 <= SURELY_SAFE_SUM;
    block.values[0] = static_cast<int16_t>(dc);
    if (side == 2)
        return transform<2>(block, is_surely_safe, out, x, y);
    return side == 4 ? transform<4>(block, is_surely_safe, out, x, y)
                     : transform<BLOCK_SIDE>(block, is_surely_safe, out, x, y);
}

/* Launches a thread for each block of each plane. False: no room. */
static inline bool launch_planes(Recorder *recorder, void (*kernel)(IdctParams),
                                 Staged<PlaneJob> jobs, int count)
{
    uint32_t tiles[MAX_PLANES];
    for (int i = 0; i < count; i++)
        tiles[i] = (jobs.host[i].block_count + IDCT_THREADS - 1) / IDCT_THREADS;
    IdctParams params = {jobs.device, {}};
    return recorder_map_tiles(recorder, tiles, count, &params.map) &&
           recorder_launch(recorder, kernel, {params.map.blocks, IDCT_THREADS}, params);
}
