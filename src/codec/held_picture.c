#include "codec/held_picture.h"

#include <string.h>

bool held_reset(HeldPicture *held, Shape shape, Error *err)
{
    size_t stride = (size_t)shape_row_bytes(shape);
    if (!buffer_reset(&held->memory, size_mul(stride, (size_t)shape.height), err))
        return false;
    held->rest = held->picture = (Image){held->memory.data, stride, shape};
    return true;
}

void held_select(HeldPicture *held, Rect region)
{
    Image *rest = &held->rest;
    *rest = image_band(rest, region.y, region.height);
    rest->pixels += (size_t)region.x * (size_t)rest->shape.channels;
    rest->shape.width = region.width;
}

static void copy_row(const uint8_t *from, uint8_t *to, Shape shape)
{
    memcpy(to, from, (size_t)shape_row_bytes(shape));
}

static void spread_gray(const uint8_t *from, uint8_t *to, Shape shape)
{
    for (int x = 0; x < shape.width; x++, to += shape.channels) {
        to[0] = to[1] = to[2] = *from++;
        if (has_alpha(shape.channels))
            to[3] = *from++;
    }
}

static void pick_gray(const uint8_t *from, uint8_t *to, Shape shape)
{
    for (int x = 0; x < shape.width; x++, from += shape.channels) {
        *to++ = from[1];
        if (has_alpha(shape.channels))
            *to++ = from[3];
    }
}

static bool move_rows(Image *rest, const Image *from, const Image *to, int count, Error *err)
{
    if (count > rest->shape.height)
        return error_set(err, ERR_OUTPUT, "more rows than the picture has");
    void (*move)(const uint8_t *, uint8_t *, Shape) = copy_row;
    if (from->shape.channels != to->shape.channels)
        move = from->shape.channels < to->shape.channels ? spread_gray : pick_gray;
    for (int y = 0; y < count; y++)
        move(image_row(from, y), image_row(to, y), rest->shape);
    *rest = image_band(rest, count, rest->shape.height - count);
    return true;
}

bool held_give_rows(void *state, const Image *rows, Error *err)
{
    HeldPicture *held = state;
    return move_rows(&held->rest, &held->rest, rows, rows->shape.height, err);
}

bool held_take_rows(void *state, const Image *rows, Error *err)
{
    HeldPicture *held = state;
    return move_rows(&held->rest, rows, &held->rest, rows->shape.height, err);
}

bool held_finish(void *state, Error *err)
{
    (void)state;
    (void)err;
    return true;
}

void held_release(void *state)
{
    HeldPicture *held = state;
    buffer_free(&held->memory);
}
