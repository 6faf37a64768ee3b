#include "draw.h"

#include <stdlib.h>
#include <string.h>

#include "draw_script.h"

typedef enum { FILL_FLAT, FILL_SMOOTH, FILL_GRAINY, FILL_NOISE, FILL_SPECKS, FILL_COUNT } Fill;

static int draw_side(Rng *rng, int max_side)
{
    return draw_int(rng, 1, draw_one_in(rng, 4) ? min_int(max_side, 20) : max_side);
}

static uint8_t draw_sample(Rng *rng, Fill fill, int level, int x, int y)
{
    int ramp = abs((level + x * (level % 5) + y) % 510 - 255);
    switch (fill) {
    case FILL_FLAT:
        return (uint8_t)level;
    case FILL_SMOOTH:
        return (uint8_t)ramp;
    case FILL_GRAINY:
        return clamp_byte(ramp + draw_int(rng, -12, 12));
    case FILL_NOISE:
        return (uint8_t)draw_bits(rng);
    default:
        return draw_one_in(rng, 9) ? 0 : 255;
    }
}

static void fill_rect(Rng *rng, const Image *image, Rect rect, Fill fill)
{
    int channels = image->shape.channels;
    for (int channel = 0; channel < channels; channel++) {
        int level = draw_int(rng, 0, 255);
        for (int y = rect.y; y < rect.y + rect.height; y++)
            for (int x = rect.x; x < rect.x + rect.width; x++)
                image_row(image, y)[x * channels + channel] = draw_sample(rng, fill, level, x, y);
    }
}

static Rect draw_rect(Rng *rng, int width, int height)
{
    Rect rect = {draw_int(rng, 0, width - 1), draw_int(rng, 0, height - 1), 0, 0};
    rect.width = draw_int(rng, 1, width - rect.x);
    rect.height = draw_int(rng, 1, height - rect.y);
    return rect;
}

int draw_quality(Rng *rng)
{
    static const int common[] = {1, 75, 85, 90, 100};
    return draw_one_in(rng, 2) ? DRAW_FROM(rng, common) : draw_int(rng, 1, 100);
}

Shape draw_shape(Rng *rng, int max_side)
{
    int width = draw_side(rng, max_side), height = draw_side(rng, max_side);
    return (Shape){width, height, draw_one_in(rng, 4) ? 1 : 3};
}

void draw_picture(Rng *rng, const Image *image)
{
    int width = image->shape.width, height = image->shape.height;
    /* Often a blank page with things on it, whose bits repeat for long stretches. */
    Fill ground = draw_one_in(rng, 3) ? FILL_FLAT : (Fill)draw_int(rng, 0, FILL_COUNT - 1);
    fill_rect(rng, image, (Rect){0, 0, width, height}, ground);
    for (int patches = draw_int(rng, 0, 2); patches > 0; patches--) {
        Rect rect = draw_rect(rng, width, height);
        fill_rect(rng, image, rect, (Fill)draw_int(rng, 0, FILL_COUNT - 1));
    }
}

/* Like blocks often have nothing but correction bits in a refining scan, which then cut its runs.
 */
void draw_pattern(Rng *rng, const Image *image)
{
    uint8_t block[8][8];
    bool is_stripes = draw_one_in(rng, 2);
    for (int i = 0; i < 64; i++)
        block[i / 8][i % 8] = is_stripes && i >= 8 ? block[0][i % 8] : (uint8_t)draw_bits(rng);
    for (int y = draw_int(rng, 0, image->shape.height / 2); y < image->shape.height; y++)
        for (int at = 0; at < shape_row_bytes(image->shape); at++)
            image_row(image, y)[at] = block[y % 8][at / image->shape.channels % 8];
}

File draw_file(Rng *rng, int max_side, bool is_progressive)
{
    Shape shape = draw_shape(rng, max_side);
    size_t stride = (size_t)shape_row_bytes(shape);
    Image image = {malloc(stride * (size_t)shape.height), stride, shape};
    if (!image.pixels)
        abort();
    draw_picture(rng, &image);

    Coding coding = {.quality = draw_quality(rng)};
    coding.h_factor = draw_one_in(rng, 3) ? 1 : 2;
    coding.v_factor = draw_one_in(rng, 3) ? 1 : coding.h_factor;
    if (draw_one_in(rng, 3))
        coding.restart_interval = draw_int(rng, 1, draw_one_in(rng, 2) ? 4 : max_side);
    coding.optimize = draw_one_in(rng, 2);
    coding.shares_tables = draw_one_in(rng, 6);
    if (is_progressive) {
        coding.progressive = true;
        if (!draw_one_in(rng, 3))
            coding.script = draw_script(rng, shape.channels);
        coding.restart_rows = draw_one_in(rng, 10) ? draw_int(rng, 1, 3) : 0;
        coding.has_red_table = draw_one_in(rng, 5);
    }
    File file = reference_encode(&image, &coding);
    free(image.pixels);
    return file;
}

static void damage_once(Rng *rng, File *file, size_t scan_at)
{
    static const uint8_t markers[] = {0x00, 0xff, 0xd0, 0xd1, 0xd2, 0xd7, 0xd8, 0xd9, 0xda, 0xfe};
    size_t at = scan_at + draw_bits(rng) % (file->size - scan_at), left = file->size - at;
    size_t length = min_size((size_t)draw_int(rng, 1, 12), left - 1);
    uint8_t *place = file->data + at;
    switch (draw_int(rng, 0, 9)) {
    case 0:
        file->size = at + 1;
        break;
    case 1:
        memmove(place, place + length, left - length);
        file->size -= length;
        break;
    case 2:
        memset(place, draw_one_in(rng, 2) ? 0 : 0xfe, length);
        break;
    case 3:
        for (size_t i = 0; i < length; i++)
            place[i] = (uint8_t)draw_bits(rng);
        break;
    case 4:
        place[0] = 0xff;
        place[length > 0] = DRAW_FROM(rng, markers);
        break;
    case 5: /* the padding before the next marker */
        place = memchr(place, 0xff, left);
        if (place && place > file->data + scan_at)
            place[-1] &= (uint8_t)(0xff << draw_int(rng, 1, 7));
        break;
    default:
        place[0] ^= (uint8_t)(1 << draw_int(rng, 0, 7));
    }
}

void draw_damage(Rng *rng, File *file, size_t scan_at)
{
    do
        damage_once(rng, file, scan_at);
    while (draw_one_in(rng, 5));
}

DecodeRequest draw_request(Rng *rng, Shape shape)
{
    static const int reductions[] = {1, 1, 1, 2, 4, 8};
    DecodeRequest request = {.luma = draw_one_in(rng, 4)};
    request.reduction = DRAW_FROM(rng, reductions);
    int width = ceil_div(shape.width, request.reduction);
    int height = ceil_div(shape.height, request.reduction);
    request.region =
        draw_one_in(rng, 3) ? draw_rect(rng, width, height) : (Rect){0, 0, width, height};
    return request;
}
