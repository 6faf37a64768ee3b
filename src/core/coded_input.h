/* How an input's picture is coded, for a back end that decodes it without the format's library. */
#pragma once

#include "core/base.h"

typedef enum {
    CODED_NONE, /* only the host can decode it */
    CODED_JPEG,
    CODED_PNG,
    CODED_KIND_COUNT,
} CodedKind;

/* It borrows the file and its probe. */
typedef struct {
    CodedKind kind;
    Bytes data; /* the part of the file that is read */
    union {
        const struct JpegScan *scan;
        const struct PngStream *stream;
    };
} CodedInput;
