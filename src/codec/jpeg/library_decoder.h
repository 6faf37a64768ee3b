/* Decodes any JPEG through libjpeg-turbo, which is the reference for pixels and for verdicts. */
#pragma once

#include "codec/jpeg/reading.h"

/* Its state. */
typedef struct {
    const ReadOptions *options;
    JpegReading reading;
    const CmykTransform *cmyk_transform;
    Buffer scratch;
    uint8_t *row;   /* the library's latest, in `scratch` */
    size_t left_at; /* where the region starts in it */
} LibraryDecoder;

extern const FormatDecoder jpeg_library_decoder;
