/* A whole picture in memory, for the libraries that cannot work a band of rows at a time. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

/* All zeros is empty. It keeps its memory from one picture to the next. */
typedef struct {
    Buffer memory;
    Image picture; /* with packed rows */
    Image rest;    /* the rows that have yet to be given or taken */
} HeldPicture;

/* For the libraries that know no gray. */
static inline Shape shape_in_colour(Shape shape)
{
    return (Shape){shape.width, shape.height, has_alpha(shape.channels) ? 4 : 3};
}

/* Makes room for a picture, all of whose rows are then the rest. */
bool held_reset(HeldPicture *held, Shape shape, Error *err);
/* Narrows the rest to a region of it. */
void held_select(HeldPicture *held, Rect region);

/* These serve as they are for a decoder or an encoder whose state starts with a HeldPicture.
 * The rows may be gray where the picture is RGB. */
bool held_give_rows(void *state, const Image *rows, Error *err);
bool held_take_rows(void *state, const Image *rows, Error *err);
bool held_finish(void *state, Error *err); /* for a decoder that has nothing left to check */
void held_release(void *state);
