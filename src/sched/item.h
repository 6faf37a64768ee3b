/* One thing to be read. It need not be a whole file, and a generated picture has no bytes at all.
 */
#pragma once

#include "files/input.h"
#include "files/record/record_text.h"
#include "sched/budget.h"

typedef struct {
    size_t index;     /* its place in the run */
    const char *path; /* NULL for a generated picture */
    struct Member
        *member; /* NULL unless it lies in an archive, which `index` and `path` then name */
    Input input; /* its status and size outlast the closing */
    bool is_open;
    const ImageFormat *format; /* NULL until its first bytes have been seen */

    /* For --incremental, so that its outputs do not each hash it. */
    FileMark seen;         /* before it was opened */
    uint64_t content_hash; /* of what was read; 0 until it is needed */
} Item;

/* An item that is larger is refused, if it is no picture, before the rest of it is read. */
enum { SMALL_ITEM_BYTES = 256 << 10 };

bool item_open(Item *item, const FileEntry *entry, const Budget *budget, Error *err);
/* What it takes once it is read. A pipe's bytes are held twice: as they came, and as a copy. */
size_t item_memory(const Item *item);
void item_close(Item *item); /* harmless if it is not open */
