/* libtiff, on bytes in memory, and with its messages kept from the terminal. */
#pragma once

#include <tiffio.h>

#include "codec/metadata/ifd.h"
#include "codec/shared_library.h"
#include "core/buffer.h"

// clang-format off
#define TIFF_FUNCTIONS(X) \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR) \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFSetErrorHandler) X(TIFFSetWarningHandler) \
    X(TIFFClientOpenExt) X(TIFFClose) X(TIFFSetSubDirectory) X(TIFFGetField) \
    X(TIFFGetFieldDefaulted) X(TIFFSetField) X(TIFFIsCODECConfigured) X(TIFFIsTiled) \
    X(TIFFComputeTile) X(TIFFComputeStrip) X(TIFFGetStrileOffset) X(TIFFGetStrileByteCount) \
    X(TIFFReadEncodedStrip) X(TIFFReadEncodedTile) X(TIFFRGBAImageBegin) X(TIFFRGBAImageGet) \
    X(TIFFRGBAImageEnd) X(TIFFWriteEncodedStrip)
// clang-format on

typedef struct {
    TIFF_FUNCTIONS(LIBRARY_POINTER)
} TiffFunctions;

extern TiffFunctions libtiff;

/* All zeros is closed. It may not move while it is open. */
typedef struct {
    TIFF *tiff;
    Bytes bytes;  /* what is read */
    IfdFile tags; /* the same, for the tags as they are stored */
    size_t directory;
    Buffer *written; /* gets what is written; NULL drops it */
    uint64_t position;
    Error fault; /* the first error, or warning of damaged pixels; ERR_NONE if there was none */
} TiffFile;

/* Both close what was open. tiff_close follows, whatever the outcome. */
bool tiff_open_page(TiffFile *file, Bytes bytes, size_t directory, Error *err);
bool tiff_open_for_writing(TiffFile *file, Error *err);
void tiff_close(TiffFile *file);

/* A tag of 16 bits, or its default. */
int tiff_short_field(const TiffFile *file, uint32_t tag);
/* Decodes a strip or a tile. */
bool tiff_read_block(const TiffFile *file, uint32_t block, uint8_t *to, size_t size);

/* Sets the error after a call that failed or left a fault, and returns false. */
bool tiff_explain(TiffFile *file, Error *err);
