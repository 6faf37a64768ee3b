/* Memory for Little CMS. All that is made in a heap is freed with it, so nothing needs closing. */
#pragma once

#include <lcms2.h>
#include <setjmp.h>
#include <sys/queue.h>

#include "core/error.h"

/* All zeros is empty. It must not move while it is in use. */
typedef struct {
    cmsContext context;
    LIST_HEAD(, HeapBlock) blocks;
    jmp_buf *escape; /* where a failed allocation goes, if not NULL */
    bool exhausted;
} ColourHeap;

/* Calls into Little CMS. It may be left at any allocation, so it must own nothing else. */
typedef void ColourWork(cmsContext context, void *task);

/* Does the work in an empty heap, which has to be closed afterwards. Fails for want of memory. */
bool colour_heap_run(ColourHeap *heap, ColourWork *work, void *task, Error *err);
void colour_heap_close(ColourHeap *heap);

/* Both in one, for work that leaves nothing in the heap. */
bool colour_run(ColourWork *work, void *task, Error *err);
