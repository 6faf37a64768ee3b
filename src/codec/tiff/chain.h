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

/* Where the chain breaks, this fails, but describes the part before the break. */
bool chain_survey(Bytes bytes, TiffChain *chain, Error *err);
/* For any but the last of the pages that the survey counted. */
size_t chain_next_page(Bytes bytes, size_t page);
