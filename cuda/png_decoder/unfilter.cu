/* Undoes the rows' filters. A pixel needs the ones to its left and above it, so a thread block
 * sweeps its picture on a slant: each thread has a row, and keeps a run of pixels behind the thread
 * above. */
#include "png_decoder/job.cuh"

namespace {

constexpr int THREADS = 512, RUN = 8;

template <int CHANNELS>
struct Run {
    static constexpr int BYTES = RUN * CHANNELS, WORDS = BYTES / 4;
    uint32_t words[WORDS];

    __device__ __forceinline__ int operator[](int at) const
    {
        return static_cast<int>(byte_of(words[at / 4], at % 4));
    }
};

static_assert(sizeof(Run<4>) <= READ_SLACK, "a run that starts in the last row stays readable");

template <int CHANNELS>
DEVICE Run<CHANNELS> load_unaligned(const uint8_t *from)
{
    auto skipped = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(from) % 4);
    const auto *words = reinterpret_cast<const uint32_t *>(from - skipped);
    Run<CHANNELS> run;
#pragma unroll
    for (int i = 0; i < Run<CHANNELS>::WORDS; i++)
        run.words[i] = __funnelshift_r(__ldg(words + i), __ldg(words + i + 1), 8 * skipped);
    return run;
}

/* Calls visit(word, pair) for each pair of the run's words that starts within the picture. */
template <int CHANNELS, class Visitor>
DEVICE void visit_run(const Image &out, int run, int y, Visitor visit)
{
    auto *pairs = reinterpret_cast<uint2 *>(image_row(&out, y)) + run * CHANNELS;
#pragma unroll
    for (int i = 0; i < CHANNELS; i++)
        if ((run * CHANNELS + i) * static_cast<int>(sizeof(uint2)) < out.shape.width * CHANNELS)
            visit(2 * i, pairs[i]);
}

/* A warp's rows have different filters. So that they need no branches, all but the average are
 * Paeth's with some neighbours taken as 0. */
template <int CHANNELS>
struct RowUnfilter {
    RowFilter filter;
    int left[CHANNELS], corner[CHANNELS];

    __device__ __forceinline__ bool looks_up() const
    {
        return filter >= FILTER_UP;
    }

    __device__ __forceinline__ int next(int channel, int difference, int above)
    {
        int predicted = filter == FILTER_AVERAGE
                            ? (left[channel] + above) >> 1
                            : paeth_sample(left[channel], above, corner[channel]);
        int sample = (difference + predicted) & 0xff;
        left[channel] = filter == FILTER_NONE || filter == FILTER_UP ? 0 : sample;
        corner[channel] = filter == FILTER_PAETH ? above : 0;
        return sample;
    }
};

template <int CHANNELS>
DEVICE void unfilter_run(RowUnfilter<CHANNELS> &row, const uint8_t *differences, const Image &out,
                         int index, int y)
{
    using Pixels = Run<CHANNELS>;
    Pixels run = load_unaligned<CHANNELS>(differences + index * Pixels::BYTES), above = {};
    if (y > 0 && row.looks_up())
        visit_run<CHANNELS>(out, index, y - 1, [&](int word, uint2 pair) {
            above.words[word] = pair.x;
            above.words[word + 1] = pair.y;
        });
#pragma unroll
    for (int word = 0; word < Pixels::WORDS; word++) {
        uint32_t samples[4];
#pragma unroll
        for (int at = 4 * word; at < 4 * word + 4; at++)
            samples[at % 4] = row.next(at % CHANNELS, run[at], above[at]);
        run.words[word] = pack_bytes(samples[0], samples[1], samples[2], samples[3]);
    }
    visit_run<CHANNELS>(out, index, y, [&](int word, uint2 &pair) {
        pair = {run.words[word], run.words[word + 1]};
    });
}

template <int CHANNELS>
DEVICE void unfilter_picture(const InflateJob &job)
{
    const Image out = job.out;
    const int me = static_cast<int>(threadIdx.x), runs = ceil_div(out.shape.width, RUN);
    for (int top = 0; top < out.shape.height; top += THREADS) {
        int rows = min_int(out.shape.height - top, THREADS), y = top + min_int(me, rows - 1);
        const uint8_t *filtered = job.filtered + y * filtered_row_size(job.shape);
        RowUnfilter<CHANNELS> row = {static_cast<RowFilter>(__ldg(filtered)), {}, {}};
        for (int step = 0; step < runs + rows - 1; step++) {
            if (me < rows && step >= me && step - me < runs)
                unfilter_run(row, filtered + 1, out, step - me, y);
            __syncthreads();
        }
    }
}

/* Of all rows, so that the verdict does not depend on the region. */
DEVICE bool has_unknown_filter(const InflateJob &job)
{
    bool is_unknown = false;
    for (auto y = static_cast<int>(threadIdx.x); y < job.shape.height; y += THREADS)
        is_unknown |= __ldg(job.filtered + y * filtered_row_size(job.shape)) >= FILTER_COUNT;
    return is_unknown;
}

__global__ void __launch_bounds__(THREADS) unfilter_pictures(InflateParams params)
{
    const InflateJob &job = params.jobs[blockIdx.x];
    if (__syncthreads_or(*job.declined || has_unknown_filter(job)))
        *job.declined = 1;
    else if (job.shape.channels == 1)
        unfilter_picture<1>(job);
    else if (job.shape.channels == 2)
        unfilter_picture<2>(job);
    else if (job.shape.channels == 3)
        unfilter_picture<3>(job);
    else
        unfilter_picture<4>(job);
}

} // namespace

bool png_unfilter_record(Recorder *recorder, InflateParams params, uint32_t count)
{
    return recorder_launch_long(recorder, unfilter_pictures, {count, THREADS}, params);
}
