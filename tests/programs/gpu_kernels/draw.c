#include "draw.h"

#include <stdlib.h>

static void *taken[4096];
static size_t taken_count;

void *take(size_t size)
{
    void *memory = calloc(1, max_size(size, 1));
    if (!memory || taken_count == COUNT(taken))
        abort();
    taken[taken_count++] = memory;
    return memory;
}

void release_all(void)
{
    while (taken_count > 0)
        free(taken[--taken_count]);
}

/* Up to `limit`, and often next to the width of a vector or a tile. */
static int draw_side(Rng *rng, int limit)
{
    static const int edges[] = {4,  8,   11,  16,  22,  32,  43,  48,  64,  86,
                                96, 128, 171, 240, 256, 320, 480, 512, 960, 1024};
    int side = DRAW_FROM(rng, edges);
    side += draw_int(rng, -1, 1);
    if (side <= limit && !draw_one_in(rng, 3))
        return side;
    return draw_int(rng, 1, draw_one_in(rng, 2) ? limit : min_int(limit, 40));
}

Shape draw_shape(Rng *rng, int channels)
{
    static const struct {
        int width, height;
    } limits[] = {{1, 1},   {3, 3},   {1, 600}, {1100, 1}, {5, 300},  {1100, 4},
                  {20, 20}, {70, 70}, {70, 70}, {140, 70}, {70, 140}, {330, 35}};
    int pick = draw_int(rng, 0, (int)COUNT(limits) - 1);
    Shape shape = {.channels = channels};
    shape.width = draw_side(rng, limits[pick].width);
    shape.height = draw_side(rng, limits[pick].height);
    return shape;
}

Image take_image(Shape shape)
{
    size_t stride = (size_t)shape_row_bytes(shape);
    return (Image){.pixels = take(stride * (size_t)shape.height), .stride = stride, .shape = shape};
}

typedef enum { BLACK, WHITE, FLAT, CHECKS, RAMP, FAINT, SPARSE, PINHOLES, EXTREMES, NOISE } Content;

static uint8_t draw_sample(Rng *rng, Content content, int level, int x, int y)
{
    switch (content) {
    case BLACK:
        return 0;
    case WHITE:
        return 255;
    case FLAT:
        return (uint8_t)level;
    case CHECKS:
        return (x / (1 + level % 3) + y) % 2 ? 255 : 0;
    case RAMP:
        return (uint8_t)(level + x + 3 * y);
    case FAINT:
        return (uint8_t)draw_int(rng, 0, 3);
    case SPARSE:
        return draw_one_in(rng, 12) ? (uint8_t)draw_bits(rng) : 0;
    case PINHOLES:
        return draw_one_in(rng, 400) ? (uint8_t)draw_bits(rng) : 255;
    case EXTREMES:
        return draw_one_in(rng, 2) ? 255 : 0;
    default:
        return (uint8_t)draw_bits(rng);
    }
}

Image draw_picture(Rng *rng, Shape shape)
{
    const size_t row_bytes = (size_t)shape_row_bytes(shape);
    const size_t offset = (size_t)draw_int(rng, 0, 7);
    const size_t gap = draw_one_in(rng, 2) ? 0 : (size_t)draw_int(rng, 1, 40);
    const size_t size = offset + (row_bytes + gap) * (size_t)shape.height - gap;
    uint8_t *memory = take(size);
    Image image = {.pixels = memory + offset, .stride = row_bytes + gap, .shape = shape};

    Content content = NOISE;
    for (int c = 0; c < shape.channels; c++) {
        if (c == 0 || c == colour_count(shape.channels) || draw_one_in(rng, 4))
            content = (Content)min_int(draw_int(rng, BLACK, 2 * NOISE), NOISE);
        int level = draw_int(rng, 0, 255);
        for (int y = 0; y < shape.height; y++)
            for (int x = 0; x < shape.width; x++)
                image_row(&image, y)[x * shape.channels + c] =
                    draw_sample(rng, content, level, x, y);
    }
    return image;
}
