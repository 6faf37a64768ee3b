/* From a whole picture to its zlib stream, by the filter and the coder that suit its content. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

/* The efforts go up to 9. A lane has the same coder as the second. */
enum { STORE_EFFORT = 0, QUICK_EFFORT = 1 };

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

/* Readies `picture`, for the caller to fill. */
bool compressor_start(Compressor *compressor, int effort, Shape shape, Error *err);
/* Uses up the picture, and gives the stream's size. `out` has compressor_room. A bilevel picture's
 * bytes each hold eight pixels. */
size_t compressor_finish(Compressor *compressor, bool is_bilevel, uint8_t *out);
void compressor_free(Compressor *compressor);
