/* A TIFF is a chain of directories. Each is a page, unless it is marked as a reduced-size copy or
 * as a mask. */
#pragma once

#include "codec/metadata/ifd.h"
#include "core/error.h"

enum { MAX_PAGES = UINT16_MAX };

typedef struct {
    size_t first_page;
    int page_count;
    bool has_copies, has_masks;
} TiffChain;

/* Where the chain breaks or a later page is cut, this fails, but describes the pages that it found.
 */
bool chain_survey(Bytes bytes, TiffChain *chain, Error *err);
/* Whether a page has pictures below it, such as a drawing's layers, that are no mere previews. */
bool chain_page_has_layers(const IfdFile *file, size_t page);
/* For any but the last of the pages that the survey counted. */
size_t chain_next_page(Bytes bytes, size_t page);
