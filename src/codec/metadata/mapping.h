/* Where the places of a source picture lie in the output, for metadata that points at them. */
#pragma once

#include "core/image.h"

typedef struct {
    Shape from, to;
    Transform map;
} Mapping;

/* In pixels, from the top left corner. A box without a size is a point. */
typedef struct {
    double x, y, width, height;
} Box;

/* What EXIF's orientation, 1 to 8, does to a picture of this shape. */
Mapping mapping_of_orientation(Shape stored, int orientation);

/* Whether the output's rows run along the source's columns. */
bool mapping_swaps_axes(const Mapping *mapping);
/* The output's pixels to one of the source's, along the output's rows or down its columns. */
double mapping_scale(const Mapping *mapping, bool down);
/* Whether it only scales and shifts. */
bool mapping_keeps_directions(const Mapping *mapping);
/* Whether places that are given as fractions of the sides stay as they are. */
bool mapping_keeps_frame(const Mapping *mapping);

/* A point that is given as fractions of the sides. It may come to lie outside the output. */
void mapping_move_fractions(const Mapping *mapping, double *x, double *y);
/* Gives the smallest box that holds what the output shows of `box`. False if that is nothing. */
bool mapping_move_box(const Mapping *mapping, Box *box);
/* The same, for a box that is given as fractions of the sides. */
bool mapping_move_fraction_box(const Mapping *mapping, Box *box);

static inline Box box_around(double x, double y, double width, double height)
{
    return (Box){x - width / 2, y - height / 2, width, height};
}
