/* A name without what some file system overlooks: letter case, the way in which accents are
 * encoded, invisible characters, and dots and spaces at the end.
 *
 * Names that fold differently are different files everywhere. Names that fold alike are lookalikes,
 * and only the disk can say whether they are one file: see lookalikes.h. */
#pragma once

#include <limits.h>

#include "core/base.h"

typedef struct {
    size_t length;
    /* It is decoded in place, and a name's byte gives up to 6 code points. */
    union {
        char text[PATH_MAX];
        int32_t codes[6 * NAME_MAX + 1];
    };
} FoldedName;

void fold_name(const char *name, FoldedName *folded);
