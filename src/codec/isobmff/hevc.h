/* What HEVC's configuration box says of a picture. */
#pragma once

#include "codec/colour/tags.h"
#include "core/image.h"

typedef struct {
    int depth;         /* 0 if the box is too short to say */
    int chroma_format; /* 0 for gray, then 4:2:0, 4:2:2 and 4:4:4 */
    /* The largest that its parameter sets ask for. libheif before 1.19 allocates that, whatever
     * size the container has stated. */
    int width, height;
    CodePoints colour; /* its range is that of the YCbCr */
} HevcConfiguration;

/* `body` is that of an "hvcC" box. */
HevcConfiguration hevc_configuration(Bytes body);
