/* What the boxes of an AVIF or HEIC file say. The libraries read them too, but they do not lend the
 * metadata, notice a zero-filled end, or tell what else a file holds, and libheif before 1.16 does
 * not give the orientation. */
#pragma once

#include "codec/isobmff/framing.h"
#include "codec/isobmff/hevc.h"
#include "codec/metadata/plain_parts.h"

/* It borrows the file, and owns nothing. */
typedef struct {
    /* Of the primary picture. A sequence may have none, and then these are empty. */
    Shape stored; /* without its channels */
    Shape tile;   /* bounds each coded piece of the picture and of its alpha */
    size_t tile_count;
    Bytes coding;     /* the type of those pieces, such as "hvc1" */
    Bytes first_tile; /* its coded data, if that lies in one piece */
    HevcConfiguration hevc;
    Framing framing;
    bool has_alpha, is_premultiplied;
    CodePoints nclx; /* its range is that of the YCbCr */
    Density aspect;
    PlainParts parts;
    bool has_unread_exif, has_unread_xmp;
    bool has_captions, has_other_metadata; /* neither is read */

    /* Of the rest of the file. */
    bool is_sequence, has_thumbnail, has_credentials;
    bool has_other_pictures; /* that stand beside the primary one */
    const char *extras;      /* what else it holds, named as Probe.loss is; or NULL */
    const char *truncation;  /* how picture data is missing; or NULL */
} HeifContainer;

bool container_read(const Probe *probe, HeifContainer *container, Error *err);
