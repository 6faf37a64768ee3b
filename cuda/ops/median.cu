/* Medians by bisection; small opaque ones have a faster way. A thread takes one channel's window
 * from a shared tile into registers, four samples to a word, and finds the median bit by bit, each
 * time weighing the samples at or below a level. */
#include "pixels.cuh"
#include "records.cuh"

struct MedianParams {
    Jobs<> jobs;
};

constexpr uint32_t EACH_BYTE = 0x01010101;

/* One channel of a tile and its halo. A row has a spare word, which a window loads and drops. */
constexpr int HALO_SIDE = PIXEL_TILE_SIDE + MAX_MEDIAN_SIZE - 1;
using Plane = uint32_t[HALO_SIDE][HALO_SIDE / WORD_BYTES + 2];

/* Each row is filled up to whole words with zeros. */
template <int SIZE>
struct Window {
    static constexpr int ROW_WORDS = SIZE / WORD_BYTES + 1;
    static constexpr int WORDS = SIZE * ROW_WORDS;
    uint32_t words[WORDS];

    __device__ __forceinline__ Window(const Plane &plane, int left, int top)
    {
#pragma unroll
        for (int i = 0; i < WORDS; i++) {
            const uint32_t *from = &plane[top + i / ROW_WORDS][left / WORD_BYTES + i % ROW_WORDS];
            words[i] = __funnelshift_r(from[0], from[1], 8 * (left % WORD_BYTES));
            if (i % ROW_WORDS == ROW_WORDS - 1)
                words[i] &= (1U << 8 * (SIZE % WORD_BYTES)) - 1;
        }
    }
};

/* The lowest level for which is_enough(level). It is never asked about 255. */
template <class IsEnough>
DEVICE uint8_t bisect(IsEnough is_enough)
{
    uint32_t lowest = 0;
#pragma unroll 1
    for (uint32_t step = 128; step > 0; step /= 2)
        lowest += is_enough(lowest + step - 1) ? 0 : step;
    return (uint8_t)lowest;
}

/* Raising a level by one takes it further from the samples at or below it, and nearer to the rest.
 * So two sums of absolute differences, an instruction a word each, tell which are more. */
template <int SIZE>
DEVICE uint8_t plain_median(const Window<SIZE> &window)
{
    constexpr uint32_t ZEROS = Window<SIZE>::WORDS * WORD_BYTES - SIZE * SIZE;
    return bisect([&](uint32_t level) {
        uint32_t from_level = ZEROS;
        uint32_t from_next = 0;
#pragma unroll
        for (uint32_t word : window.words) {
            from_level = add_distances(word, level * EACH_BYTE, from_level);
            from_next = add_distances(word, (level + 1) * EACH_BYTE, from_next);
        }
        return from_next > from_level;
    });
}

template <int SIZE>
DEVICE uint8_t weighted_median(const Window<SIZE> &window, const Window<SIZE> &alphas)
{
    uint32_t total = 0;
#pragma unroll
    for (uint32_t word : alphas.words)
        total = dot_bytes(word, EACH_BYTE, total);
    return bisect([&](uint32_t level) {
        uint32_t weight = 0;
#pragma unroll
        for (int i = 0; i < Window<SIZE>::WORDS; i++)
            weight =
                dot_bytes(__vsetleu4(window.words[i], level * EACH_BYTE), alphas.words[i], weight);
        return 2 * weight > total;
    });
}

template <int SIZE>
DEVICE void store_median(const Plane *planes, int channels, int column, int row, uint8_t *pixel)
{
    int last = channels - 1;
#pragma unroll 1
    for (int c = has_alpha(channels) ? last : 0; c <= last; c++)
        pixel[c] = plain_median(Window<SIZE>(planes[c], column, row));
    if (!has_alpha(channels))
        return;
    bool shows = pixel[last] > 0;
    Window<SIZE> alphas(planes[last], column, row);
#pragma unroll 1
    for (int c = 0; c < last; c++)
        pixel[c] = shows ? weighted_median(Window<SIZE>(planes[c], column, row), alphas) : 0;
}

template <int SIZE>
static __global__ void __launch_bounds__(PIXEL_THREADS, 1)
    median_kernel(GRID_CONSTANT MedianParams params)
{
    __shared__ Plane planes[4];
    Placed<> job = this_job(params.jobs);
    int channels = job.in.shape.channels;
    visit_halo(job, SIZE, SIZE, BORDER_CLAMP,
               [&](int column, int row, const uint8_t *source, int x) {
                   for (int c = 0; c < channels; c++)
                       reinterpret_cast<uint8_t *>(planes[c][row])[column] =
                           __ldg(&source[x * channels + c]);
               });
    __syncthreads();

    int column = threadIdx.x % WARP;
    int x = job.left + column;
#pragma unroll 1
    for (int row = threadIdx.x / WARP; row < PIXEL_TILE_SIDE; row += PIXEL_WARPS)
        if (contains(job.out.shape, x, job.top + row))
            store_median<SIZE>(planes, channels, column, row,
                               row_of(job.out, job.top + row) + x * channels);
}

bool record_median(Recorder *recorder, const OpWork *works, int count)
{
    int size = works[0].op->median.size;
    if (size <= 5 && !has_alpha(works[0].in.shape.channels))
        return record_small_median(recorder, works, count);

    void (*const kernels[])(MedianParams) = {median_kernel<3>, median_kernel<5>,  median_kernel<7>,
                                             median_kernel<9>, median_kernel<11>, median_kernel<13>,
                                             median_kernel<15>};
    static_assert(COUNT(kernels) == MAX_MEDIAN_SIZE / 2, "a kernel for each size");
    MedianParams params;
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs) &&
           launch_tiles(recorder, kernels[size / 2 - 1], PIXEL_THREADS, params);
}
