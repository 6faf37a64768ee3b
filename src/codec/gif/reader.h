/* Goes through a GIF's frames with giflib, holding none of them. */
#pragma once

#include <gif_lib.h>

#include "codec/palette/indexed.h"

/* It may not move while it is open. */
typedef struct {
    GifFileType *gif;
    Bytes rest;
    bool ran_out;
    int transparent_index; /* of the frame in hand, or NO_TRANSPARENT_COLOR */
    /* The first of each that has been passed. Two are rows of blocks, each led by its size. */
    Bytes comment_blocks, profile_blocks, xmp;
    bool has_more_comments;
} GifReader;

typedef enum { GIF_AT_FRAME, GIF_AT_END, GIF_AT_FAULT } GifPlace;

/* Goes on to the pixels of the first frame. gif_close follows, whatever the outcome. */
bool gif_open(GifReader *reader, Bytes file, Error *err);
void gif_close(GifReader *reader);

/* These three leave their cause to gif_explain. */
bool gif_read_row(GifReader *reader, uint8_t *indices);
bool gif_skip_pixels(GifReader *reader);
GifPlace gif_next_frame(GifReader *reader);
/* Sets the error, and returns false. */
bool gif_explain(const GifReader *reader, Error *err);

/* The frame's place on the screen, and its colours. */
Rect gif_frame(const GifReader *reader);
Palette gif_palette(const GifReader *reader);
