/* From a whole picture to its zlib stream, by the filter and the coder that suit its content. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

/* All zeros but for the effort, 0 to 9, is ready for use. */
typedef struct {
    int effort;
    struct libdeflate_compressor *thorough, *scout;
    Buffer rows, sample;
    Image picture; /* within `rows` */
} Compressor;

/* What the compressor holds, and what its stream may take. */
size_t compressor_memory(int effort, Shape shape);
size_t compressor_room(Shape shape);

/* Readies `picture`, for the caller to fill. */
bool compressor_start(Compressor *compressor, Shape shape, Error *err);
/* Uses up the picture, and gives the stream's size. `out` has compressor_room. */
size_t compressor_finish(Compressor *compressor, uint8_t *out);
void compressor_trim(Compressor *compressor, size_t limit);
void compressor_free(Compressor *compressor);
