/* A page's directory holds the tags that describe its coding among those that other formats keep
 * as EXIF. This moves the latter from a page to an EXIF block, or back. */
#pragma once

#include "codec/metadata/ifd_writer.h"

enum { TAG_PHOTOSHOP_LAYERS = 37724 };

/* It borrows the values. It may not move, since `top` leads to the others. */
typedef struct {
    IfdFields top, photo, interop, position;
    size_t size;            /* no less than they take when they are written */
    bool lacks_some;        /* there were entries that could not be read, or too many */
    bool is_geo_tiff;       /* such tags tie the old pixels to a map, and are left out */
    IfdSpan maker_note;     /* where it was */
    size_t maker_directory; /* as exif_maker_directory gives it */
} ExifFields;

void exif_gather(const IfdFile *file, size_t directory, ExifFields *exif);
/* As ifd_append, for `top` with whatever has been added to it. */
bool exif_append(const ExifFields *exif, bool big_endian, Buffer *out, Error *err);
