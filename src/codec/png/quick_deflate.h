/* A zlib stream made of Huffman codes and runs of zeros alone. A filtered photograph has few other
 * repeats, so this compresses one as well as a search for them does, in a fraction of the time. */
#pragma once

#include "core/base.h"

/* Room enough for `size` bytes, unless they cannot be compressed. */
size_t quick_deflate_room(size_t size);
/* Gives the stream's size, or 0 if it may not fit. `data` is not empty. */
size_t quick_deflate(Bytes data, uint8_t *out, size_t room);
