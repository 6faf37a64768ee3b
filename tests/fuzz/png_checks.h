/* What the PNG fuzz targets require of any file. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "codec/png/reader.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Reads a file both ways. Where both readers take it, their rows must be the same. Gives libpng's
 * verdict, and its rows end to end in `pixels`. */
static inline bool read_both_ways(const Layout *layout, bool allow_truncated, Buffer *pixels)
{
    FastReader fast = {0};
    LibraryReader library = {0};
    Warnings warnings = {0};
    Error err;
    bool is_fast;
    size_t row_size = (size_t)shape_row_bytes(layout->shape);
    pixels->size = 0;
    REQUIRE(fast_reader_start(&fast, layout, layout->shape.width, &is_fast, &err));
    bool ok = library_reader_start(&library, layout, allow_truncated, &warnings, &err);
    for (int y = 0; ok && y < layout->shape.height; y++) {
        const uint8_t *row = library_reader_row(&library, y, &err);
        ok = row && buffer_append(pixels, row, row_size, &err);
        if (ok && is_fast && !library.stopped)
            REQUIRE(memcmp(row, fast_reader_row(&fast, y), row_size) == 0);
    }
    ok = ok && library_reader_finish(&library, &err);
    fast_reader_free(&fast);
    library_reader_free(&library);
    return ok;
}
