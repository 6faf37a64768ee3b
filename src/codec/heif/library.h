/* libheif, from 1.15 on, once format_load has loaded it. */
#pragma once

#include <libheif/heif.h>

#include "codec/shared_library.h"

// clang-format off
#define HEIF_FUNCTIONS(X) \
    X(heif_init) X(heif_get_version_number) X(heif_have_decoder_for_format) \
    X(heif_context_alloc) X(heif_context_free) X(heif_context_set_max_decoding_threads) \
    X(heif_context_read_from_memory_without_copy) X(heif_context_get_primary_image_handle) \
    X(heif_image_handle_release) X(heif_decoding_options_alloc) X(heif_decoding_options_free) \
    X(heif_decode_image) X(heif_image_release) X(heif_image_get_width) X(heif_image_get_height) \
    X(heif_image_get_plane)
// clang-format on

typedef struct {
    HEIF_FUNCTIONS(LIBRARY_POINTER)
} HeifFunctions;

extern HeifFunctions libheif;

/* True unless it is an error. Its message lasts only as long as the context that gave it. */
bool heif_check(struct heif_error result, Error *err);
