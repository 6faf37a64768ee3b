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

static bool move_rows(Image *rest, const Image *from, const Image *to, int count, Error *err)
{
    if (count > rest->shape.height)
        return error_set(err, ERR_OUTPUT, "more rows than the picture has");
    for (int y = 0; y < count; y++)
        memcpy(image_row(to, y), image_row(from, y), (size_t)shape_row_bytes(rest->shape));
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

void held_release(void *state)
{
    HeldPicture *held = state;
    buffer_free(&held->memory);
}
