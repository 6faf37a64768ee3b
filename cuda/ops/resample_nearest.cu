/* Nearest-neighbour resampling: each thread copies the pixels that the two index tables name. */
#include "pixels.cuh"
#include "records.cuh"
#include "resample_passes.cuh"

struct NearestJob : Job {
    ResampleAxis x, y;
};

struct NearestParams {
    Jobs<NearestJob> jobs;
};

DEVICE int source_index(const ResampleAxis &axis, int index)
{
    return axis.taps ? __ldg(&axis.first[index]) : index;
}

template <int CHANNELS>
static __global__ void __launch_bounds__(PIXEL_THREADS)
    nearest_kernel(GRID_CONSTANT NearestParams params)
{
    Placed<NearestJob> job = this_job(params.jobs);
    make_pixels<CHANNELS>(job, [&](int x, int y) {
        const uint8_t *row = row_of(job.in, source_index(job.y, y));
        return load_pixel<CHANNELS>(row, source_index(job.x, x));
    });
}

bool record_nearest(Recorder *recorder, const OpWork *works, int count)
{
    auto describe = [&](NearestJob &job, int index) {
        const ResampleOp &op = works[index].op->resample;
        return share_axis(recorder, op.x, job.out.shape.width, &job.x) &&
               share_axis(recorder, op.y, job.out.shape.height, &job.y);
    };
    auto kernel = FOR_CHANNELS(nearest_kernel, works[0].in.shape.channels);
    NearestParams params;
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs, describe) &&
           launch_tiles(recorder, kernel, PIXEL_THREADS, params);
}
