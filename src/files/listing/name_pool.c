#include "files/listing/name_pool.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_CAPACITY = 64 * 1024 };

struct NameBlock {
    NameBlock *older;
    char text[];
};

const char *name_pool_add(NamePool *pool, const char *directory, const char *name, Error *err)
{
    size_t size = strlen(directory) + strlen(name) + 1;
    if (size > pool->capacity - pool->used) {
        size_t capacity = max_size(size, BLOCK_CAPACITY);
        NameBlock *block = malloc(sizeof *block + capacity);
        if (!block) {
            error_out_of_memory(err);
            return NULL;
        }
        block->older = pool->newest;
        *pool = (NamePool){.newest = block, .capacity = capacity};
    }
    char *copy = pool->newest->text + pool->used;
    stpcpy(stpcpy(copy, directory), name);
    pool->used += size;
    return copy;
}

void name_pool_free(NamePool *pool)
{
    while (pool->newest) {
        NameBlock *older = pool->newest->older;
        free(pool->newest);
        pool->newest = older;
    }
    *pool = (NamePool){0};
}
