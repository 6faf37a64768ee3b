/* Rotation by any angle, a thread to a pixel. A warp's reads cut across the input's rows, which is
 * what the texture cache is for. The texture only fetches: its own filtering is not exact, so the
 * four corners are blended in integers. RGBA takes plain loads, and so does a picture that is too
 * large for a texture. */
#include "ops/warp.h"
#include "pixels.cuh"
#include "records.cuh"

struct WarpJob : Job {
    WarpOp op;
    cudaTextureObject_t texture; /* or 0 */
};

struct WarpParams {
    Jobs<WarpJob> jobs;
};

/* There is no texel of three bytes, so an RGB pixel is three texels. */
static int texel_bytes(int channels)
{
    return channels == 3 ? 1 : channels;
}

template <int CHANNELS>
DEVICE uint32_t fetch_pixel(cudaTextureObject_t texture, int x, int y)
{
    if constexpr (CHANNELS == 1) {
        return tex2D<uint8_t>(texture, (float)x + 0.5F, (float)y + 0.5F);
    } else if constexpr (CHANNELS == 2) {
        uchar2 texel = tex2D<uchar2>(texture, (float)x + 0.5F, (float)y + 0.5F);
        return pack_bytes(texel.x, texel.y, 0, 0);
    } else if constexpr (CHANNELS == 3) {
        return pack_bytes(fetch_pixel<1>(texture, 3 * x, y), fetch_pixel<1>(texture, 3 * x + 1, y),
                          fetch_pixel<1>(texture, 3 * x + 2, y), 0);
    } else {
        uchar4 texel = tex2D<uchar4>(texture, (float)x + 0.5F, (float)y + 0.5F);
        return pack_bytes(texel.x, texel.y, texel.z, texel.w);
    }
}

template <class Read>
DEVICE void read_corners(const WarpSite &site, uint8_t *corners, Read read)
{
#pragma unroll
    for (int k = 0; k < 4; k++)
        unpack_word(read(site.x + k % 2, site.y + k / 2), &corners[k * WORD_BYTES]);
}

/* read(x, y) gives a pixel of the input. */
template <int CHANNELS, class Read>
DEVICE void warp_tile(const Placed<WarpJob> &job, Read read)
{
    Shape shape = job.in.shape;
    uint32_t fill = pack_word(job.op.fill);
    Shape inner = {shape.width - 1, shape.height - 1, CHANNELS};
    make_pixels<CHANNELS>(job, [&](int out_x, int out_y) {
        WarpSite site = warp_site(&job.op, out_x, out_y);
        uint8_t corners[4 * WORD_BYTES];
        if (contains(inner, site.x, site.y))
            read_corners(site, corners, read);
        else
            read_corners(site, corners,
                         [&](int x, int y) { return contains(shape, x, y) ? read(x, y) : fill; });
        uint8_t pixel[WORD_BYTES] = {};
        warp_blend(&site, corners, CHANNELS, pixel);
        return pack_word(pixel);
    });
}

template <int CHANNELS>
static __global__ void __launch_bounds__(PIXEL_THREADS) warp_kernel(GRID_CONSTANT WarpParams params)
{
    Placed<WarpJob> job = this_job(params.jobs);
    auto fetch = [&](int x, int y) { return fetch_pixel<CHANNELS>(job.texture, x, y); };
    auto load = [&](int x, int y) { return load_pixel<CHANNELS>(row_of(job.in, y), x); };
    if (job.texture)
        warp_tile<CHANNELS>(job, fetch);
    else
        warp_tile<CHANNELS>(job, load);
}

bool record_warp_reading(Recorder *recorder, const OpWork *works, int count, bool through_textures)
{
    int channels = works[0].in.shape.channels;
    auto describe = [&](WarpJob &job, int index) {
        job.op = works[index].op->warp;
        job.texture =
            through_textures ? recorder_texture(recorder, &job.in, texel_bytes(channels)) : 0;
        return true;
    };
    WarpParams params;
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs, describe) &&
           launch_tiles(recorder, FOR_CHANNELS(warp_kernel, channels), PIXEL_THREADS, params);
}

bool record_warp(Recorder *recorder, const OpWork *works, int count)
{
    /* One load brings a whole RGBA pixel, and on an H100 a texture then takes 12% longer. */
    return record_warp_reading(recorder, works, count, works[0].in.shape.channels != 4);
}
