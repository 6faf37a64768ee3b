/* Memory for Little CMS, which does not survive every failed allocation and reports the rest as a
 * bad profile. Here a failure leaves the library at once, and its blocks are freed for it. */
#pragma once

#include <lcms2.h>
#include <setjmp.h>
#include <sys/queue.h>

#include "core/base.h"

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    cmsContext context;
    LIST_HEAD(, HeapBlock) blocks;
    jmp_buf *escape; /* where a failure goes, if not NULL */
    bool exhausted;
} ColourHeap;

/* False means out of memory. It has to be closed either way. */
bool colour_heap_open(ColourHeap *heap);
/* Frees everything that was made in the heap's context. */
void colour_heap_close(ColourHeap *heap);
