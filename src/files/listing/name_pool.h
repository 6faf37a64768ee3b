/* Many short strings, packed without overhead and freed together. */
#pragma once

#include "core/error.h"

typedef struct NameBlock NameBlock;

/* All zeros is an empty pool. */
typedef struct {
    NameBlock *newest;
    size_t used, capacity; /* of the newest block */
} NamePool;

/* A copy of `directory` followed by `name`, which never moves; or NULL. */
const char *name_pool_add(NamePool *pool, const char *directory, const char *name, Error *err);
void name_pool_free(NamePool *pool);
