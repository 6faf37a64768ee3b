/* A zlib stream made of Huffman codes and runs alone. A filtered photograph or page has few other
 * repeats, so this compresses one as well as a search for them does, in a fraction of the time.
 * runs.h and block_code.h define the stream, and cuda/png writes the same bytes. */
#pragma once

#include "core/base.h"

/* The room that the output needs, for `size` bytes of data. */
size_t quick_deflate_room(size_t size);
/* Gives the stream's size, or 0 if the data cannot be compressed. `data` is not empty. */
size_t quick_deflate(Bytes data, uint8_t *out);
