/* Each block sums a tile in 32 bits, and adds that to its picture's totals. */
#include "sums.cuh"

#include "ops/jobs.cuh"

namespace {

constexpr int THREADS = 128, MAX_CHANNELS = 4;
constexpr TileSize TILE = {WARP, 256};

struct SumsJob : Job {
    ChannelSums *sums;
};

struct SumsParams {
    Jobs<SumsJob> jobs;
};

DEVICE void add_total(uint64_t *total, uint32_t part)
{
    atomicAdd(reinterpret_cast<unsigned long long *>(total), static_cast<unsigned long long>(part));
}

__global__ void __launch_bounds__(THREADS) sums_kernel(GRID_CONSTANT SumsParams params)
{
    __shared__ uint32_t tile_samples[MAX_CHANNELS], tile_squares[MAX_CHANNELS];
    int thread = static_cast<int>(threadIdx.x);
    if (thread < MAX_CHANNELS)
        tile_samples[thread] = tile_squares[thread] = 0;
    __syncthreads();

    Placed<SumsJob> job = this_job(params.jobs);
    Shape shape = job.in.shape;
    int x = job.left + thread % WARP, bottom = min_int(job.top + TILE.height, shape.height);
    for (int c = 0; c < shape.channels && x < shape.width; c++) {
        uint32_t samples = 0, squares = 0;
        for (int y = job.top + thread / WARP; y < bottom; y += THREADS / WARP) {
            uint32_t sample = __ldg(&row_of(job.in, y)[x * shape.channels + c]);
            samples += sample;
            squares += sample * sample;
        }
        atomicAdd(&tile_samples[c], samples);
        atomicAdd(&tile_squares[c], squares);
    }
    __syncthreads();
    if (thread < shape.channels) {
        add_total(&job.sums->samples[thread], tile_samples[thread]);
        add_total(&job.sums->squares[thread], tile_squares[thread]);
    }
}

} // namespace

bool sums_record(Recorder *recorder, const SumsWork *works, int count)
{
    OpWork pictures[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        pictures[i] = {nullptr, works[i].picture, works[i].picture};
    auto describe = [&](SumsJob &job, int index) {
        job.sums = works[index].sums;
        return true;
    };
    SumsParams params;
    return stage_jobs(recorder, pictures, count, TILE, &params.jobs, describe) &&
           launch_tiles(recorder, sums_kernel, THREADS, params);
}
