/* Gathers a picture's rows, and makes an indexed picture of them. Rows of pure black and white are
 * held as bits for as long as no other has come, so a scanned page costs little. */
#pragma once

#include "codec/palette/indexed.h"
#include "core/buffer.h"

/* All zeros is ready for use. */
typedef struct {
    Buffer pixels, quantiser;
    Image picture; /* in `pixels`; it holds the rows unless they are bilevel */
    int next_row;
    bool is_bilevel;
} Indexer;

/* For `colours` at most; 0 if indexer_finish is only to follow bilevel rows. */
size_t indexer_memory(Shape shape, int colours);

bool indexer_start(Indexer *indexer, Shape shape, Error *err);
bool indexer_rows(Indexer *indexer, const Image *rows, Error *err);
/* Uses up the picture. `indexed` lasts until the next start. */
bool indexer_finish(Indexer *indexer, int colours, IndexedPicture *indexed, Error *err);
void indexer_free(Indexer *indexer);
