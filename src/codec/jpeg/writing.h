/* Has libjpeg-turbo write a whole file. */
#pragma once

#include "codec/format.h"
#include "codec/jpeg/library.h"

/* All zeros is a valid start. */
typedef struct {
    struct jpeg_compress_struct library;
    JpegTrap trap;
    struct jpeg_destination_mgr destination;
    Buffer *file;
} LibraryEncoder;

/* `file` is emptied, and borrowed until the finish. */
bool library_encoder_start(LibraryEncoder *encoder, const Target *target, const Metadata *metadata,
                           Buffer *file, Error *err);
bool library_encoder_rows(LibraryEncoder *encoder, const Image *rows, Error *err);
bool library_encoder_finish(LibraryEncoder *encoder, Error *err);
void library_encoder_free(LibraryEncoder *encoder);
