#include "codec/isobmff/framing.h"

#include <math.h>

#include "codec/isobmff/items.h"
#include "codec/metadata/mapping.h"

enum { ORIENTATION_COUNT = 8 };

/* For a picture of no size, which leaves only the turn about its centre. */
static Transform turn_of(int orientation)
{
    return mapping_of_orientation((Shape){0}, orientation).map;
}

static int followed_by(int first, int next)
{
    Transform both = transform_then(turn_of(first), turn_of(next));
    int orientation = 1;
    for (; orientation < ORIENTATION_COUNT; orientation++) {
        Transform turn = turn_of(orientation);
        if (turn.a == both.a && turn.b == both.b && turn.d == both.d && turn.e == both.e)
            break;
    }
    return orientation;
}

static double read_fraction(Fields *fields)
{
    int32_t numerator = (int32_t)fields_number(fields, 4);
    uint64_t denominator = fields_number(fields, 4);
    return denominator ? numerator / (double)denominator : 0;
}

static void add_crop(Framing *framing, Fields fields)
{
    double width = read_fraction(&fields), height = read_fraction(&fields);
    double dx = read_fraction(&fields), dy = read_fraction(&fields);
    if (fields.ran_out || width < 1 || height < 1)
        return;
    /* A turn is undone by its transpose. */
    Transform turn = turn_of(framing->orientation);
    framing->width = turn.a != 0 ? width : height;
    framing->height = turn.a != 0 ? height : width;
    framing->dx += turn.a * dx + turn.d * dy;
    framing->dy += turn.b * dx + turn.e * dy;
}

void framing_add(Framing *framing, const IsoBox *property)
{
    static const int anticlockwise[] = {1, 8, 3, 6}, mirrored[] = {4, 2};
    Fields fields = {.rest = property->body};
    if (box_is(property, "clap"))
        add_crop(framing, fields);
    else if (box_is(property, "irot"))
        framing->orientation =
            followed_by(framing->orientation, anticlockwise[fields_number(&fields, 1) & 3]);
    else if (box_is(property, "imir"))
        framing->orientation =
            followed_by(framing->orientation, mirrored[fields_number(&fields, 1) & 1]);
}

static void crop_side(int side, double wanted, double shift, int *start, int *length)
{
    *length = wanted > 0 ? (int)fmin(round(wanted), side) : side;
    *start = (int)fmin(fmax(floor(shift + (side - *length) / 2.0), 0), side - *length);
}

Rect framing_crop(const Framing *framing, int width, int height)
{
    Rect crop;
    crop_side(width, framing->width, framing->dx, &crop.x, &crop.width);
    crop_side(height, framing->height, framing->dy, &crop.y, &crop.height);
    return crop;
}

/* A property whose number is 0 is none. */
static void remove_steps(const HeifItems *table, const HeifItem *item, Buffer *file)
{
    size_t index = 0, size = item->association_size;
    for (IsoBox property; heif_next_property(table, item, &index, &property);)
        if (box_is(&property, "clap") || box_is(&property, "irot") || box_is(&property, "imir"))
            memset(file->data + (item->associations.data - file->data) + (index - 1) * size, 0,
                   size);
}

bool framing_remove(Buffer *file, Error *err)
{
    HeifItems table = {0};
    Bytes bytes = buffer_bytes(file);
    bool ok = heif_items_read(bytes, box_find(bytes, "meta"), &table, err);
    for (size_t i = 0; ok && table.primary && i < table.count; i++)
        if (&table.items[i] == table.primary || table.items[i].auxiliary_to == table.primary)
            remove_steps(&table, &table.items[i], file);
    heif_items_free(&table);
    return ok;
}
