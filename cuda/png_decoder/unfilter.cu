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

/* The words that hold a run. */
template <int CHANNELS>
struct Unaligned {
    uint32_t words[Run<CHANNELS>::WORDS + 1];
};

DEVICE uint32_t misalignment(const uint8_t *address)
{
    return reinterpret_cast<uintptr_t>(address) % sizeof(uint32_t);
}

template <int CHANNELS>
DEVICE Unaligned<CHANNELS> load_unaligned(const uint8_t *from)
{
    Unaligned<CHANNELS> loaded;
#pragma unroll
    for (int i = 0; i <= Run<CHANNELS>::WORDS; i++)
        loaded.words[i] = __ldg(reinterpret_cast<const uint32_t *>(from - misalignment(from)) + i);
    return loaded;
}

template <int CHANNELS>
DEVICE Run<CHANNELS> align(const Unaligned<CHANNELS> &loaded, const uint8_t *row)
{
    Run<CHANNELS> run;
#pragma unroll
    for (int i = 0; i < Run<CHANNELS>::WORDS; i++)
        run.words[i] = __funnelshift_r(loaded.words[i], loaded.words[i + 1], 8 * misalignment(row));
    return run;
}

/* A run is as many pairs of words as it has channels. NULL for a pair past the row's end. */
DEVICE uint2 *find_pair(const Image &out, int run, int y, int channels, int index)
{
    int at = (run * channels + index) * static_cast<int>(sizeof(uint2));
    return at < out.shape.width * channels ? reinterpret_cast<uint2 *>(image_row(&out, y) + at)
                                           : nullptr;
}

template <int CHANNELS>
DEVICE Run<CHANNELS> load_run(const Image &out, int index, int y)
{
    Run<CHANNELS> run = {};
#pragma unroll
    for (int i = 0; i < CHANNELS; i++) {
        if (const uint2 *pair = find_pair(out, index, y, CHANNELS, i)) {
            run.words[2 * i] = pair->x;
            run.words[2 * i + 1] = pair->y;
        }
    }
    return run;
}

template <int CHANNELS>
DEVICE void store_run(const Image &out, int index, int y, const Run<CHANNELS> &run)
{
#pragma unroll
    for (int i = 0; i < CHANNELS; i++)
        if (uint2 *pair = find_pair(out, index, y, CHANNELS, i))
            *pair = {run.words[2 * i], run.words[2 * i + 1]};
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
DEVICE Run<CHANNELS> unfilter_run(RowUnfilter<CHANNELS> &row, Run<CHANNELS> run,
                                  const Run<CHANNELS> &above)
{
#pragma unroll
    for (int word = 0; word < Run<CHANNELS>::WORDS; word++) {
        uint32_t samples[4];
#pragma unroll
        for (int at = 4 * word; at < 4 * word + 4; at++)
            samples[at % 4] = row.next(at % CHANNELS, run[at], above[at]);
        run.words[word] = pack_bytes(samples[0], samples[1], samples[2], samples[3]);
    }
    return run;
}

/* Each thread's latest run, for the thread below. Steps use the two halves in turn. */
using Handover = uint32_t[2][Run<4>::WORDS][THREADS];

/* Memory is read a step ahead, so that no step waits for it. */
template <int CHANNELS>
DEVICE void unfilter_band(const InflateJob &job, const Image &out, int top, int rows,
                          Handover &handover)
{
    using Pixels = Run<CHANNELS>;
    const int me = static_cast<int>(threadIdx.x), y = top + min_int(me, rows - 1);
    const int runs = ceil_div(out.shape.width, RUN);
    const uint8_t *filtered = job.filtered + y * filtered_row_size(job.shape);
    RowUnfilter<CHANNELS> row = {static_cast<RowFilter>(__ldg(filtered++)), {}, {}};
    Unaligned<CHANNELS> next = load_unaligned<CHANNELS>(filtered);
    Pixels next_above = {};
    bool reads_picture = me == 0 && y > 0 && row.looks_up();
    if (reads_picture)
        next_above = load_run<CHANNELS>(out, 0, y - 1);

    for (int step = 0, index = -me; step < runs + rows - 1; step++, index++) {
        if (me < rows && index >= 0 && index < runs) {
            Pixels run = align(next, filtered), above = next_above;
            int ahead = min_int(index + 1, runs - 1);
            next = load_unaligned<CHANNELS>(filtered + ahead * Pixels::BYTES);
            if (reads_picture)
                next_above = load_run<CHANNELS>(out, ahead, y - 1);
#pragma unroll
            for (int i = 0; i < Pixels::WORDS; i++)
                if (me > 0 && row.looks_up())
                    above.words[i] = handover[step % 2][i][me - 1];
            run = unfilter_run(row, run, above);
#pragma unroll
            for (int i = 0; i < Pixels::WORDS; i++)
                handover[1 - step % 2][i][me] = run.words[i];
            store_run(out, index, y, run);
        }
        __syncthreads();
    }
}

template <int CHANNELS>
DEVICE void unfilter_picture(const InflateJob &job, Handover &handover)
{
    const Image out = job.out;
    for (int top = 0; top < out.shape.height; top += THREADS)
        unfilter_band<CHANNELS>(job, out, top, min_int(out.shape.height - top, THREADS), handover);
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
    __shared__ Handover handover;
    const InflateJob &job = params.jobs[blockIdx.x];
    if (__syncthreads_or(*job.declined || has_unknown_filter(job)))
        *job.declined = 1;
    else if (job.shape.channels == 1)
        unfilter_picture<1>(job, handover);
    else if (job.shape.channels == 2)
        unfilter_picture<2>(job, handover);
    else if (job.shape.channels == 3)
        unfilter_picture<3>(job, handover);
    else
        unfilter_picture<4>(job, handover);
}

} // namespace

bool png_unfilter_record(Recorder *recorder, InflateParams params, uint32_t count)
{
    return recorder_launch_long(recorder, unfilter_pictures, {count, THREADS}, params);
}
