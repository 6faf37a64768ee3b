/* The ends between which the CPU runs a plan: a codec, or a picture in memory. */
#pragma once

#include "codec/codec.h"
#include "cpu/cpu.h"

/* One direction of a codec, and the time spent in it. */
typedef struct {
    Codec *codec;
    bool (*move_rows)(Codec *codec, const Image *rows, Error *err);
    double seconds;
} CodecRows;

RowStream rows_of_codec(CodecRows *rows);

/* Both use up `picture` from the top, as rows are read from it or written to it. */
RowStream rows_from_picture(Image *picture);
RowStream rows_into_picture(Image *picture);

/* Makes room for a picture in `buffer`, whose contents are lost. */
bool picture_in(Buffer *buffer, Shape shape, Image *picture, Error *err);
