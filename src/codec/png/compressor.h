/* From a whole picture to its zlib stream, by the filter and the coder that suit its content. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

/* All zeros is ready for use. */
typedef struct {
    int effort;
    struct libdeflate_compressor *thorough, *scout;
    Buffer rows, sample;
    Image picture; /* within `rows` */
} Compressor;

/* What the compressor holds, and what its stream may take. */
size_t compressor_memory(int effort, Shape shape);
size_t compressor_room(Shape shape);

/* Readies `picture`, for the caller to fill. The effort is 0 to 9. */
bool compressor_start(Compressor *compressor, int effort, Shape shape, Error *err);
/* Uses up the picture, and gives the stream's size. `out` has compressor_room. */
size_t compressor_finish(Compressor *compressor, uint8_t *out);
void compressor_free(Compressor *compressor);
