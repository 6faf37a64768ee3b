/* libavif, from 0.11 on, once format_load has loaded it. */
#pragma once

#include <avif/avif.h>

#include "codec/shared_library.h"
#include "core/image.h"

// clang-format off
#define AVIF_FUNCTIONS(X) \
    X(avifVersion) X(avifCodecVersions) X(avifLibYUVVersion) X(avifResultToString) \
    X(avifImageCreate) X(avifImageDestroy) X(avifRWDataFree) \
    X(avifImageSetProfileICC) X(avifImageSetMetadataExif) X(avifImageSetMetadataXMP) \
    X(avifRGBImageSetDefaults) X(avifImageRGBToYUV) X(avifImageYUVToRGB) \
    X(avifDecoderCreate) X(avifDecoderDestroy) X(avifDecoderSetIOMemory) X(avifDecoderParse) \
    X(avifDecoderNextImage) \
    X(avifEncoderCreate) X(avifEncoderDestroy) X(avifEncoderSetCodecSpecificOption) \
    X(avifEncoderWrite)
// clang-format on

typedef struct {
    AVIF_FUNCTIONS(LIBRARY_POINTER)
} AvifFunctions;

extern AvifFunctions libavif;

/* Whether a call succeeded that has had a result only since 1.0. */
#if AVIF_VERSION_MAJOR >= 1
#define AVIF_SUCCEEDS(call) ((call) == AVIF_RESULT_OK)
#else
#define AVIF_SUCCEEDS(call) ((call), true)
#endif

/* Describes RGB or RGBA pixels that are converted from or to `image`. */
avifRGBImage avif_rgb_view(const avifImage *image, const Image *pixels);

/* True for AVIF_RESULT_OK. `diagnostics` may be NULL. */
bool avif_check(avifResult result, const avifDiagnostics *diagnostics, ErrorKind kind, Error *err);
