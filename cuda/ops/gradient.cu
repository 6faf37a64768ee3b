/* Sobel's gradient of an opaque gray picture. Each row of a window adds to gx and to gy by one dot
 * product, and a thread keeps the rows above in registers as it walks down its strip. */
#include "ops/filters.h"
#include "records.cuh"
#include "strips.cuh"

struct GradientParams {
    Jobs<> jobs;
};

constexpr uint32_t signed_bytes(int left, int middle, int right)
{
    return (uint8_t)left | (uint8_t)middle << 8 | (uint8_t)right << 16;
}

constexpr uint32_t X_OUTER = signed_bytes(-1, 0, 1), X_MIDDLE = signed_bytes(-2, 0, 2);
constexpr uint32_t Y_ABOVE = signed_bytes(-1, -2, -1), Y_BELOW = signed_bytes(1, 2, 1);

/* Each argument has a row of the window in its first three bytes. */
DEVICE uint8_t gradient_of(uint32_t above, uint32_t middle, uint32_t below)
{
    int gx = dot_signed_bytes(above, X_OUTER, 0);
    gx = dot_signed_bytes(middle, X_MIDDLE, gx);
    gx = dot_signed_bytes(below, X_OUTER, gx);
    int gy = dot_signed_bytes(below, Y_BELOW, dot_signed_bytes(above, Y_ABOVE, 0));
    return gradient_length(gx, gy);
}

static __global__ void __launch_bounds__(STRIP_THREADS)
    gradient_kernel(GRID_CONSTANT GradientParams params)
{
    __shared__ StripTile<1, 1> tile;
    Placed<> job = this_job(params.jobs);
    tile.load(job, BORDER_REFLECT);
    Strip<1, 1> strip(tile, job);
    if (strip.is_outside())
        return;

    StripRow<1, 1> above = strip.read(-1), middle = strip.read(0);
#pragma unroll 4
    for (int y = 0; y < STRIP_ROWS; y++) {
        StripRow<1, 1> below = strip.read(y + 1);
        uint8_t lengths[WORD_BYTES];
#pragma unroll
        for (int i = 0; i < WORD_BYTES; i++)
            lengths[i] = gradient_of(above.at(i - 1), middle.at(i - 1), below.at(i - 1));
        strip.write(y, pack_word(lengths));
        above = middle;
        middle = below;
    }
}

bool record_opaque_gradient(Recorder *recorder, const OpWork *works, int count)
{
    GradientParams params;
    return stage_jobs(recorder, works, count, STRIP_TILE, &params.jobs) &&
           launch_tiles(recorder, gradient_kernel, STRIP_THREADS, params);
}
