/* How a picture is to be coded, for a back end that codes it without the format's library. */
#pragma once

#include "core/base.h"

typedef enum {
    ENCODING_NONE, /* the pixels are wanted as they are */
    ENCODING_BASELINE_JPEG,
    ENCODING_OPTIMISED_JPEG, /* baseline, with Huffman tables made for the picture */
    ENCODING_PROGRESSIVE_JPEG,
    ENCODING_PNG,         /* at the default effort */
    ENCODING_BILEVEL_PNG, /* the same with a bit to a pixel, for pure black and white in one channel
                           */
    ENCODING_KIND_COUNT,
} EncodingKind;

typedef struct {
    EncodingKind kind;
    int quality;
    bool subsample; /* 4:2:0 */
} Encoding;

/* These kinds suit only some pictures. For the others a lane gives the pixels. */
static inline bool encoding_may_give_pixels(const Encoding *encoding)
{
    return encoding->kind == ENCODING_PNG || encoding->kind == ENCODING_BILEVEL_PNG;
}
