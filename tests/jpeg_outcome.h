/* What a JPEG decoder makes of a file, so that ours can be compared with libjpeg-turbo. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "codec/jpeg/library_decoder.h"

typedef struct {
    bool ok;
    Error error;
    Warnings warnings;
    Image pixels; /* to be freed; exactly as large as they need be, for the sanitizer's sake */
} Outcome;

static inline Image allocate_region(const Probe *probe, const DecodeRequest *request)
{
    Shape shape = {request->region.width, request->region.height,
                   request->luma ? 1 : probe->shape.channels};
    size_t stride = (size_t)shape_row_bytes(shape);
    Image image = {calloc(stride, (size_t)shape.height), stride, shape};
    if (!image.pixels)
        abort();
    return image;
}

static inline Outcome outcome_of(const FormatDecoder *decoder, void *state, Decoding decoding,
                                 int band_height)
{
    Outcome outcome = {.pixels = allocate_region(decoding.probe, decoding.request)};
    decoding.warnings = &outcome.warnings;
    outcome.ok = decoder->start(state, &decoding, &outcome.error);
    for (int y = 0; outcome.ok && y < outcome.pixels.shape.height; y += band_height) {
        Image band = {image_row(&outcome.pixels, y), outcome.pixels.stride, outcome.pixels.shape};
        band.shape.height = min_int(band_height, band.shape.height - y);
        outcome.ok = decoder->rows(state, &band, &outcome.error);
    }
    outcome.ok = outcome.ok && decoder->finish(state, &outcome.error);
    return outcome;
}

static inline Outcome outcome_of_library(Decoding decoding)
{
    LibraryDecoder state = {0};
    Outcome outcome = outcome_of(&jpeg_library_decoder, &state, decoding, JPEG_MAX_SIDE);
    jpeg_library_decoder.state.release(&state);
    return outcome;
}

/* NULL if they are the same. */
static inline const char *outcomes_differ(const Outcome *a, const Outcome *b)
{
    if (a->ok != b->ok || (!a->ok && strcmp(a->error.message, b->error.message) != 0))
        return "the verdicts differ";
    if (!a->ok)
        return NULL;
    if (a->warnings.count != b->warnings.count)
        return "one has more warnings";
    for (int i = 0; i < a->warnings.count; i++)
        if (strcmp(a->warnings.messages[i], b->warnings.messages[i]) != 0)
            return "the warnings differ";
    size_t size = a->pixels.stride * (size_t)a->pixels.shape.height;
    return memcmp(a->pixels.pixels, b->pixels.pixels, size) == 0 ? NULL : "the pixels differ";
}
