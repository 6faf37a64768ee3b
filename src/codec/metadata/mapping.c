#include "codec/metadata/mapping.h"

#include <math.h>

Mapping mapping_of_orientation(Shape stored, int orientation)
{
    double w = stored.width, h = stored.height;
    const Transform turns[] = {
        {1, 0, 0, 0, 1, 0}, {-1, 0, w, 0, 1, 0}, {-1, 0, w, 0, -1, h}, {1, 0, 0, 0, -1, h},
        {0, 1, 0, 1, 0, 0}, {0, -1, h, 1, 0, 0}, {0, -1, h, -1, 0, w}, {0, 1, 0, -1, 0, w},
    };
    Mapping mapping = {stored, stored, turns[clamp_int(orientation, 1, COUNT(turns)) - 1]};
    if (mapping_swaps_axes(&mapping))
        mapping.to = (Shape){stored.height, stored.width, stored.channels};
    return mapping;
}

bool mapping_swaps_axes(const Mapping *mapping)
{
    Transform map = mapping->map;
    return fabs(map.b * map.d) > fabs(map.a * map.e);
}

double mapping_scale(const Mapping *mapping, bool down)
{
    Transform map = mapping->map;
    return down ? hypot(map.d, map.e) : hypot(map.a, map.b);
}

bool mapping_keeps_directions(const Mapping *mapping)
{
    Transform map = mapping->map;
    return map.a > 0 && map.e > 0 && map.b == 0 && map.d == 0;
}

static bool is_near(double a, double b)
{
    return fabs(a - b) < 1e-6;
}

bool mapping_keeps_frame(const Mapping *mapping)
{
    Transform map = mapping->map;
    return mapping_keeps_directions(mapping) && is_near(map.c, 0) && is_near(map.f, 0) &&
           is_near(map.a * mapping->from.width, mapping->to.width) &&
           is_near(map.e * mapping->from.height, mapping->to.height);
}

static Box bounds_after(Transform map, Box box)
{
    double x = box.x + box.width / 2, y = box.y + box.height / 2;
    return box_around(map.a * x + map.b * y + map.c, map.d * x + map.e * y + map.f,
                      fabs(map.a * box.width) + fabs(map.b * box.height),
                      fabs(map.d * box.width) + fabs(map.e * box.height));
}

static Transform between_fractions(const Mapping *mapping)
{
    Transform to_pixels = {.a = mapping->from.width, .e = mapping->from.height};
    Transform to_fractions = {.a = 1.0 / mapping->to.width, .e = 1.0 / mapping->to.height};
    return transform_then(transform_then(to_pixels, mapping->map), to_fractions);
}

/* Cuts a stretch to what lies between 0 and `limit`. */
static bool clip(double *start, double *length, double limit)
{
    double end = *start + *length;
    bool shows = *length > 0 ? end > 0 && *start < limit : end >= 0 && *start <= limit;
    *start = fmax(*start, 0);
    *length = fmin(end, limit) - *start;
    return shows;
}

void mapping_move_fractions(const Mapping *mapping, double *x, double *y)
{
    Box point = bounds_after(between_fractions(mapping), (Box){*x, *y, 0, 0});
    *x = point.x;
    *y = point.y;
}

bool mapping_move_box(const Mapping *mapping, Box *box)
{
    *box = bounds_after(mapping->map, *box);
    return clip(&box->x, &box->width, mapping->to.width) &&
           clip(&box->y, &box->height, mapping->to.height);
}

bool mapping_move_fraction_box(const Mapping *mapping, Box *box)
{
    *box = bounds_after(between_fractions(mapping), *box);
    return clip(&box->x, &box->width, 1) && clip(&box->y, &box->height, 1);
}
