#include "sched/rows.h"

#include <string.h>

#include "core/clock.h"
#include "ops/gpu.h"

static bool move_through_codec(void *context, const Image *rows, Error *err)
{
    CodecRows *timed = context;
    double began = clock_now();
    bool ok = timed->move_rows(timed->codec, rows, err);
    timed->seconds += clock_now() - began;
    return ok;
}

RowStream rows_of_codec(CodecRows *rows)
{
    return (RowStream){move_through_codec, rows};
}

static void copy_rows(const Image *from, const Image *to, int count)
{
    for (int y = 0; y < count; y++)
        memcpy(image_row(to, y), image_row(from, y), (size_t)shape_row_bytes(to->shape));
}

static bool use_up(Image *picture, int count)
{
    *picture = image_band(picture, count, picture->shape.height - count);
    return true;
}

static bool read_picture(void *picture, const Image *rows, Error *err)
{
    (void)err;
    copy_rows(picture, rows, rows->shape.height);
    return use_up(picture, rows->shape.height);
}

static bool write_picture(void *picture, const Image *rows, Error *err)
{
    (void)err;
    copy_rows(rows, picture, rows->shape.height);
    return use_up(picture, rows->shape.height);
}

RowStream rows_from_picture(Image *picture)
{
    return (RowStream){read_picture, picture};
}

RowStream rows_into_picture(Image *picture)
{
    return (RowStream){write_picture, picture};
}

bool picture_in(Buffer *buffer, Shape shape, Image *picture, Error *err)
{
    if (!buffer_reset(buffer, lane_bytes(shape), err))
        return false;
    *picture = (Image){buffer->data, lane_stride(shape), shape};
    return true;
}
