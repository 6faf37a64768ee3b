/* Laying a picture over each of the batch, a thread to a pixel. Pictures that get the same overlay
 * share one copy of it on the card. */
#include "ops/blend.h"
#include "pixels.cuh"
#include "records.cuh"

struct CompositeJob : Job {
    CompositeOp op; /* with its picture on the card */
};

struct CompositeParams {
    Jobs<CompositeJob> jobs;
};

template <int CHANNELS>
static __global__ void __launch_bounds__(PIXEL_THREADS)
    composite_kernel(GRID_CONSTANT CompositeParams params)
{
    Placed<CompositeJob> job = this_job(params.jobs);
    const CompositeOp &op = job.op;
    make_pixels<CHANNELS>(job, [&](int x, int y) {
        uint8_t pixel[WORD_BYTES];
        unpack_word(load_pixel<CHANNELS>(row_of(job.in, y), x), pixel);
        if (contains(op.picture.shape, x - op.x, y - op.y)) {
            const uint8_t *row = image_row(&op.picture, y - op.y);
            composite_pixel(&row[(x - op.x) * op.picture.shape.channels], pixel, CHANNELS, pixel);
        }
        return pack_word(pixel);
    });
}

bool record_composite(Recorder *recorder, const OpWork *works, int count)
{
    auto describe = [&](CompositeJob &job, int index) {
        job.op = works[index].op->composite;
        Image &picture = job.op.picture;
        size_t size = picture.stride * (picture.shape.height - 1) + shape_row_bytes(picture.shape);
        picture.pixels = const_cast<uint8_t *>(recorder_share(recorder, picture.pixels, size));
        return picture.pixels != nullptr;
    };
    auto kernel = FOR_CHANNELS(composite_kernel, works[0].in.shape.channels);
    CompositeParams params;
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs, describe) &&
           launch_tiles(recorder, kernel, PIXEL_THREADS, params);
}
