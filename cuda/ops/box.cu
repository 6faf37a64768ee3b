/* Box means at a cost that does not depend on the box; small opaque ones have a faster way.
 *
 * A block walks down its tile. Each thread keeps the sums of a few columns up to date, adding the
 * row that enters the box and taking away the one that leaves. Each warp then turns one line of
 * such sums into running totals, of which any two differ by the sum of a box. */
#include "means.cuh"
#include "records.cuh"
#include "scan.cuh"
#include "small_filter.cuh"

constexpr int THREADS = 256;
constexpr int LINES = THREADS / WARP;
constexpr int THREAD_COLUMNS = 4;
constexpr int COLUMNS = THREADS * THREAD_COLUMNS; /* of a tile and its halo */
constexpr int LANE_COLUMNS = COLUMNS / WARP;
constexpr int GROUP = 4; /* the pixels that a thread stores */

/* Entry i + 1 belongs to column i, and entry 0 stays 0. A word of padding after every 32 keeps
 * the lanes on different banks, whether they read neighbours or a stretch each. */
struct Line {
    uint32_t words[COLUMNS + COLUMNS / WARP + 1];

    __device__ __forceinline__ uint32_t &operator[](uint32_t entry)
    {
        return words[entry + entry / WARP];
    }
};

struct BoxParams {
    Jobs<> jobs;
    BoxOp op;
    uint32_t half_area;
    uint64_t reciprocal; /* of the area, scaled by 2^RECIPROCAL_SHIFT and rounded up */
};

/* Exact, since sums are below 2^24 and areas below 2^16. */
constexpr int RECIPROCAL_SHIFT = 40;

/* The sums down this thread's columns. */
template <int CHANNELS>
class ColumnSums {
    const Image &image;
    const BoxOp &op;
    int x[THREAD_COLUMNS];
    Sums<CHANNELS> sums[THREAD_COLUMNS] = {};

    __device__ __forceinline__ void add_row(int y, uint32_t sign)
    {
        const uint8_t *row = row_of(image, border_index(op.border, y, image.shape.height));
#pragma unroll
        for (int i = 0; i < THREAD_COLUMNS; i++) {
            Sums<CHANNELS> pixel = weigh_by_alpha<CHANNELS>(load_pixel<CHANNELS>(row, x[i]));
#pragma unroll
            for (int c = 0; c < CHANNELS; c++)
                sums[i].of[c] += sign * pixel.of[c];
        }
    }

  public:
    /* Starts with the box of the row above the tile. */
    __device__ __forceinline__ ColumnSums(const Placed<> &job, const BoxOp &box)
        : image(job.in), op(box)
    {
#pragma unroll
        for (int i = 0; i < THREAD_COLUMNS; i++) {
            int column = job.left - op.size_x / 2 + i * THREADS + (int)threadIdx.x;
            x[i] = border_index(op.border, column, image.shape.width);
        }
#pragma unroll 4
        for (int row = 0; row < op.size_y; row++)
            add_row(job.top - 1 - op.size_y / 2 + row, 1);
    }

    /* Moves the box down to row y, and puts its sums in a line for each channel. */
    __device__ __forceinline__ void advance(int y, Line *lines)
    {
        add_row(y + op.size_y / 2, 1);
        add_row(y - 1 - op.size_y / 2, -1U);
#pragma unroll
        for (int i = 0; i < THREAD_COLUMNS; i++)
#pragma unroll
            for (int c = 0; c < CHANNELS; c++)
                lines[c][i * THREADS + threadIdx.x + 1] = sums[i].of[c];
    }
};

/* Called by a warp. The totals may wrap, which their differences undo. */
DEVICE void accumulate(Line &line)
{
    uint32_t first = threadIdx.x % WARP * LANE_COLUMNS + 1;
    uint32_t totals[LANE_COLUMNS];
    uint32_t total = 0;
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) {
        total += line[first + i];
        totals[i] = total;
    }
    uint32_t before = warp_scan(total) - total;
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++)
        line[first + i] = before + totals[i];
}

template <int CHANNELS>
DEVICE void store_means(const BoxParams &params, const Placed<> &job, Line *lines, int y)
{
    const BoxOp &op = params.op;
    int column = (int)threadIdx.x * GROUP;
    int x = job.left + column;
    if (column >= params.jobs.tile.width || !contains(job.out.shape, x, y))
        return;
    auto mean = [&](uint32_t sum) {
        return (uint32_t)((sum + params.half_area) * params.reciprocal >> RECIPROCAL_SHIFT);
    };
    auto threshold = [&](int centre, int around) {
        return threshold_sample(centre, around, op.offset);
    };
    uint32_t pixels[GROUP];
#pragma unroll
    for (int i = 0; i < GROUP; i++) {
        Sums<CHANNELS> sums;
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            sums.of[c] = lines[c][column + i + op.size_x] - lines[c][column + i];
        if (colour_count(CHANNELS) == 1 && op.thresholds) {
            uint32_t centre = load_bordered<CHANNELS>(job.in, BORDER_CLAMP, x + i, y);
            pixels[i] = compared_pixel(centre, sums, mean, threshold);
        } else {
            pixels[i] = averaged_pixel(sums, mean);
        }
    }
    store_group<CHANNELS>(job.out, x, y, pixels);
}

template <int CHANNELS>
static __global__ void __launch_bounds__(THREADS) box_kernel(GRID_CONSTANT BoxParams params)
{
    constexpr int ROWS = LINES / CHANNELS; /* at a time */
    __shared__ Line lines[ROWS * CHANNELS];
    uint32_t warp = threadIdx.x / WARP;
    if (threadIdx.x < COUNT(lines))
        lines[threadIdx.x][0] = 0;

    Placed<> job = this_job(params.jobs);
    ColumnSums<CHANNELS> columns(job, params.op);
    int bottom = min_int(job.top + params.jobs.tile.height, job.out.shape.height);
    for (int y = job.top; y < bottom; y += ROWS) {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            columns.advance(y + row, &lines[row * CHANNELS]);
        __syncthreads();
        if (warp < COUNT(lines))
            accumulate(lines[warp]);
        __syncthreads();
#pragma unroll 2
        for (int row = 0; row < ROWS; row++)
            store_means<CHANNELS>(params, job, &lines[row * CHANNELS], y + row);
        __syncthreads();
    }
}

/* Exact: the rounded reciprocal moves a mean by less than 1/1600, and with an odd area of up to 81
 * none lies within 1/162 of a half. */
static SmallFilter as_small_filter(const BoxOp &op)
{
    uint32_t reciprocal = round_divide(1 << SMALL_FILTER_SHIFT, op.size_x * op.size_y);
    SmallFilter filter = {max_int(op.size_x, op.size_y) / 2, op.border, 0, {}, {}};
    for (int away = 0; away <= op.size_x / 2; away++)
        filter.across[away] = 1;
    for (int away = 0; away <= op.size_y / 2; away++)
        filter.down[away] = reciprocal;
    return filter;
}

bool record_box(Recorder *recorder, const OpWork *works, int count)
{
    const BoxOp &op = works[0].op->box;
    int channels = works[0].in.shape.channels;
    bool is_small = max_int(op.size_x, op.size_y) / 2 <= MAX_SMALL_RADIUS;
    if (is_small && !has_alpha(channels) && !op.thresholds)
        return record_small_filter(recorder, works, count, as_small_filter(op));

    /* A tile first sums a whole box, so a tall box gets a tall tile. */
    constexpr int MIN_TILE_HEIGHT = 32;
    TileSize tile = {(COLUMNS - (op.size_x - 1)) / GROUP * GROUP,
                     (int)round_up(max_int(MIN_TILE_HEIGHT, op.size_y / 2), LINES)};
    uint32_t area = op.size_x * op.size_y;
    uint64_t reciprocal = ((uint64_t{1} << RECIPROCAL_SHIFT) + area - 1) / area;
    BoxParams params = {{}, op, area / 2, reciprocal};
    return stage_jobs(recorder, works, count, tile, &params.jobs) &&
           launch_tiles(recorder, FOR_CHANNELS(box_kernel, channels), THREADS, params);
}
