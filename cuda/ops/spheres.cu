/* The ray tracer, a thread to a pixel. Every ray tries the spheres in the same order, so the scene
 * is read from the constant bank. */
#include "ops/spheres.h"
#include "pixels.cuh"
#include "records.cuh"

struct SpheresParams {
    Jobs<> jobs;
    Scene scene;
};

static __global__ void __launch_bounds__(PIXEL_THREADS, 1)
    spheres_kernel(GRID_CONSTANT SpheresParams params)
{
    Placed<> job = this_job(params.jobs);
    make_pixels<3>(job, [&](int x, int y) {
        uint8_t pixel[WORD_BYTES] = {};
        spheres_pixel(&params.scene, x, y, job.out.shape.width, job.out.shape.height, pixel);
        return pack_word(pixel);
    });
}

bool record_spheres(Recorder *recorder, const OpWork *works, int count)
{
    SpheresParams params = {{}, *works[0].op->spheres.scene};
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs) &&
           launch_tiles(recorder, spheres_kernel, PIXEL_THREADS, params);
}
