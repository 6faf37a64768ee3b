/* Ops that give each thread one pixel load and store it with these functions. A pixel is held in
 * one word. */
#pragma once

#include "ops/coordinates.h"
#include "runs.cuh"

/* Bytes past the last channel are 0. */
template <int CHANNELS>
DEVICE uint32_t load_pixel(const uint8_t *row, int x)
{
    const uint8_t *pixel = row + x * CHANNELS;
    if constexpr (CHANNELS == 1)
        return __ldg(pixel);
    else if constexpr (CHANNELS == 2)
        return __ldg(reinterpret_cast<const uint16_t *>(pixel));
    else if constexpr (CHANNELS == 3)
        return __ldg(pixel) | __ldg(pixel + 1) << 8 | __ldg(pixel + 2) << 16;
    else
        return load_word(pixel);
}

template <int CHANNELS>
DEVICE uint32_t load_bordered(const Image &image, Border border, int x, int y)
{
    const uint8_t *row = row_of(image, border_index(border, y, image.shape.height));
    return load_pixel<CHANNELS>(row, border_index(border, x, image.shape.width));
}

template <int CHANNELS>
DEVICE void store_pixel(uint8_t *row, int x, uint32_t pixel)
{
    static_assert(CHANNELS != 3, "no instruction stores three bytes");
    if constexpr (CHANNELS == 1)
        row[x] = (uint8_t)pixel;
    else if constexpr (CHANNELS == 2)
        reinterpret_cast<uint16_t *>(row)[x] = (uint16_t)pixel;
    else
        reinterpret_cast<uint32_t *>(row)[x] = pixel;
}

/* A lane's part in storing 32 neighbouring pixels, the first at a multiple of 32. Those past the
 * picture's right edge are dropped. Four RGB pixels leave as three words. */
template <int CHANNELS>
class PixelColumn {
    Image from_here;
    int index; /* in its four */
    bool stores;

  public:
    __device__ __forceinline__ PixelColumn(const Image &image, int x)
        : from_here(image), index(x & 3),
          stores(x < image.shape.width && (CHANNELS != 3 || index < 3))
    {
        from_here.pixels += (uint32_t)(x * CHANNELS + (CHANNELS == 3 ? index : 0));
    }

    /* Called by the whole warp. */
    __device__ __forceinline__ void store(int y, uint32_t pixel) const
    {
        if constexpr (CHANNELS == 3) {
            uint32_t pair[2] = {pixel, __shfl_down_sync(WHOLE_WARP, pixel, 1)};
            pixel = pack_pixels<3>(pair, index);
        }
        if (stores)
            store_pixel<CHANNELS == 3 ? WORD_BYTES : CHANNELS>(row_of(from_here, y), 0, pixel);
    }
};

/* Stores one thread's COUNT neighbouring pixels. Pixel (x, y) is in the picture, and x is a
 * multiple of COUNT, so they are whole words. */
template <int CHANNELS, int COUNT>
DEVICE void store_group(const Image &image, int x, int y, const uint32_t (&pixels)[COUNT])
{
    static_assert(COUNT % WORD_BYTES == 0, "a group fills whole words");
    uint32_t *words = reinterpret_cast<uint32_t *>(row_of(image, y) + x * CHANNELS);
#pragma unroll
    for (int i = 0; i < COUNT * CHANNELS / WORD_BYTES; i++) {
        int first = i * WORD_BYTES / CHANNELS;
        if (x + first < image.shape.width)
            words[i] = pack_pixels<CHANNELS>(&pixels[first], i);
    }
}

/* The tile of an op with a thread to a pixel: a warp takes 32 pixels of every eighth row. */
constexpr int PIXEL_THREADS = 256;
constexpr int PIXEL_WARPS = PIXEL_THREADS / WARP;
constexpr int PIXEL_TILE_SIDE = WARP;
constexpr TileSize PIXEL_TILE = {PIXEL_TILE_SIDE, PIXEL_TILE_SIDE};

/* Makes each pixel of the tile as make(x, y), which is only asked for pixels of the output. */
template <int CHANNELS, class J, class Make>
DEVICE void make_pixels(const Placed<J> &job, Make make)
{
    int x = job.left + (int)(threadIdx.x % WARP);
    int bottom = min_int(job.top + PIXEL_TILE_SIDE, job.out.shape.height);
    PixelColumn<CHANNELS> column(job.out, x);
#pragma unroll 1
    for (int y = job.top + (int)(threadIdx.x / WARP); y < bottom; y += PIXEL_WARPS)
        column.store(y, make(min_int(x, job.out.shape.width - 1), y));
}

/* The block shares out all that windows of that size read for its tile. Each visit(column, row,
 * source, x) says that the pixel so far from the top left is pixel x of the input row `source`. */
template <class Visit>
DEVICE void visit_halo(const Placed<> &job, int size_x, int size_y, Border border, Visit visit)
{
    Shape shape = job.in.shape;
    int columns = min_int(PIXEL_TILE_SIDE, shape.width - job.left) + size_x - 1;
    int rows = min_int(PIXEL_TILE_SIDE, shape.height - job.top) + size_y - 1;
    for (int column = threadIdx.x % WARP; column < columns; column += WARP) {
        int x = border_index(border, job.left - size_x / 2 + column, shape.width);
        for (int row = threadIdx.x / WARP; row < rows; row += PIXEL_WARPS) {
            int y = border_index(border, job.top - size_y / 2 + row, shape.height);
            visit(column, row, row_of(job.in, y), x);
        }
    }
}
