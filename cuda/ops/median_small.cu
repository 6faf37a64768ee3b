/* The 3x3 and 5x5 medians of opaque pictures, by sorting networks on two samples at once. Each row
 * of a window is sorted once, for all the windows of a strip that hold it. With the columns sorted
 * too, the median lies on or beside the middle diagonal (Kolte, Smith and Su, 1999). The compiler
 * drops the comparisons whose results go unused. */
#include "records.cuh"
#include "strips.cuh"

struct SmallMedianParams {
    Jobs<> jobs;
};

/* Two samples, each in the high byte of a half. The low bytes are arbitrary, and break ties. */
using Pair = uint32_t;

DEVICE void order(Pair &low, Pair &high)
{
    Pair lower = __vminu2(low, high);
    high = __vmaxu2(low, high);
    low = lower;
}

DEVICE void sort(Pair (&v)[3])
{
    order(v[0], v[1]);
    order(v[1], v[2]);
    order(v[0], v[1]);
}

DEVICE void sort(Pair (&v)[5])
{
    order(v[0], v[3]);
    order(v[1], v[4]);
    order(v[0], v[2]);
    order(v[1], v[3]);
    order(v[0], v[1]);
    order(v[2], v[4]);
    order(v[1], v[2]);
    order(v[3], v[4]);
    order(v[2], v[3]);
}

/* `rows` are a window's sorted rows, in any order. */
template <int SIZE>
DEVICE Pair median_of_rows(const Pair (&rows)[SIZE][SIZE])
{
    Pair columns[SIZE][SIZE];
    Pair diagonal[SIZE];
#pragma unroll
    for (int x = 0; x < SIZE; x++) {
#pragma unroll
        for (int y = 0; y < SIZE; y++)
            columns[x][y] = rows[y][x];
        sort(columns[x]);
        diagonal[x] = columns[x][SIZE - 1 - x];
    }
    sort(diagonal);
    if constexpr (SIZE == 3) {
        return diagonal[1];
    } else {
        Pair below = columns[0][SIZE - 2];
        Pair above = columns[1][SIZE - 1];
#pragma unroll
        for (int x = 1; x < SIZE - 1; x++) {
            below = __vmaxu2(below, columns[x][SIZE - 2 - x]);
            above = __vminu2(above, columns[x + 1][SIZE - 1 - x]);
        }
        Pair finalists[] = {below, diagonal[SIZE / 2], above};
        sort(finalists);
        return finalists[1];
    }
}

/* The sorted rows of the windows of a strip's even bytes, or of its odd ones. */
template <int CHANNELS, int RADIUS, int PARITY>
struct SortedRows {
    static constexpr int SIZE = 2 * RADIUS + 1;
    Pair rows[SIZE][SIZE] = {};

    /* Takes the place of the oldest row. */
    __device__ __forceinline__ void push(const StripRow<CHANNELS, RADIUS> &row)
    {
#pragma unroll
        for (int x = 0; x < SIZE; x++) {
#pragma unroll
            for (int y = 0; y < SIZE - 1; y++)
                rows[y][x] = rows[y + 1][x];
            rows[SIZE - 1][x] = row.at((x - RADIUS) * CHANNELS + PARITY - 1);
        }
        sort(rows[SIZE - 1]);
    }
};

template <int CHANNELS, int RADIUS>
static __global__ void __launch_bounds__(STRIP_THREADS)
    small_median_kernel(GRID_CONSTANT SmallMedianParams params)
{
    static_assert(RADIUS * CHANNELS % WORD_BYTES != 0, "a Pair starts a byte before its samples");
    __shared__ StripTile<CHANNELS, RADIUS> tile;
    Placed<> job = this_job(params.jobs);
    tile.load(job, BORDER_CLAMP);
    Strip<CHANNELS, RADIUS> strip(tile, job);
    if (strip.is_outside())
        return;

    SortedRows<CHANNELS, RADIUS, 0> even;
    SortedRows<CHANNELS, RADIUS, 1> odd;
    auto push = [&](int y) {
        StripRow<CHANNELS, RADIUS> row = strip.read(y);
        even.push(row);
        odd.push(row);
    };
#pragma unroll
    for (int y = -RADIUS; y < RADIUS; y++)
        push(y);
#pragma unroll 4
    for (int y = 0; y < STRIP_ROWS; y++) {
        push(y + RADIUS);
        strip.write(y, __byte_perm(median_of_rows(even.rows), median_of_rows(odd.rows), 0x7351));
    }
}

bool record_small_median(Recorder *recorder, const OpWork *works, int count)
{
    bool gray = works[0].in.shape.channels == 1;
    auto kernel = works[0].op->median.size == 3
                      ? (gray ? small_median_kernel<1, 1> : small_median_kernel<3, 1>)
                      : (gray ? small_median_kernel<1, 2> : small_median_kernel<3, 2>);
    SmallMedianParams params;
    return stage_jobs(recorder, works, count, STRIP_TILE, &params.jobs, describe_bytewise) &&
           launch_tiles(recorder, kernel, STRIP_THREADS, params);
}
