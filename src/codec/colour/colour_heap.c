#include "codec/colour/colour_heap.h"

#include <lcms2_plugin.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Only a damaged profile asks for more. Little CMS's own allocator refuses it likewise. */
enum { MAX_BLOCK_SIZE = 512 << 20 };

typedef struct HeapBlock {
    LIST_ENTRY(HeapBlock) links;
    size_t size;
    alignas(max_align_t) uint8_t data[];
} HeapBlock;

static HeapBlock *block_of(void *data)
{
    return (HeapBlock *)((uint8_t *)data - offsetof(HeapBlock, data));
}

static void *allocate(cmsContext context, cmsUInt32Number size)
{
    if (size > MAX_BLOCK_SIZE)
        return NULL;
    ColourHeap *heap = cmsGetContextUserData(context);
    HeapBlock *block = malloc(sizeof *block + size);
    if (!block) {
        heap->exhausted = true;
        /* Little CMS does not check every allocation. Given NULL, version 2.14 crashes at 29 of
         * the 1,500 allocations that one conversion makes. */
        if (heap->escape)
            longjmp(*heap->escape, 1);
        return NULL;
    }
    block->size = size;
    LIST_INSERT_HEAD(&heap->blocks, block, links);
    return block->data;
}

static void release(cmsContext context, void *data)
{
    (void)context;
    if (!data)
        return;
    HeapBlock *block = block_of(data);
    LIST_REMOVE(block, links);
    free(block);
}

static void *resize(cmsContext context, void *data, cmsUInt32Number size)
{
    void *resized = allocate(context, size);
    if (resized && data) {
        memcpy(resized, data, min_size(size, block_of(data)->size));
        release(context, data);
    }
    return resized;
}

static bool open_heap(ColourHeap *heap)
{
    cmsPluginMemHandler handler = {
        .base = {.Magic = cmsPluginMagicNumber,
                 .ExpectedVersion = 2060,
                 .Type = cmsPluginMemHandlerSig},
        .MallocPtr = allocate,
        .FreePtr = release,
        .ReallocPtr = resize,
    };
    heap->context = cmsCreateContext(&handler, heap);
    return heap->context && !heap->exhausted;
}

bool colour_heap_run(ColourHeap *heap, ColourWork *work, void *task, Error *err)
{
    jmp_buf escape;
    if (!open_heap(heap))
        return error_out_of_memory(err);
    if (setjmp(escape) == 0) {
        heap->escape = &escape;
        work(heap->context, task);
    }
    heap->escape = NULL;
    return !heap->exhausted || error_out_of_memory(err);
}

void colour_heap_close(ColourHeap *heap)
{
    if (heap->context)
        cmsDeleteContext(heap->context);
    for (HeapBlock *block = LIST_FIRST(&heap->blocks); block;) {
        HeapBlock *next = LIST_NEXT(block, links);
        free(block);
        block = next;
    }
    *heap = (ColourHeap){0};
}

bool colour_run(ColourWork *work, void *task, Error *err)
{
    ColourHeap heap = {0};
    bool done = colour_heap_run(&heap, work, task, err);
    colour_heap_close(&heap);
    return done;
}
