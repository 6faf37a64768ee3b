/* The cache holds values that threads share and that never change once made: plans, and the weights
 * and pictures that plans point to. A thread makes a value outside any lock, and then publishes
 * it. */
#pragma once

#include "core/error.h"

typedef struct Cache Cache;

typedef struct {
    const void *owner; /* any address that tells this kind of value from the others */
    const void *data;  /* compared as bytes, so without padding */
    size_t size;
} CacheKey;

/* As values are added beyond `budget` bytes in all, others that nobody holds are dropped. */
Cache *cache_create(size_t budget, Error *err);
void cache_destroy(Cache *cache); /* accepts NULL */

/* The value, now held; or NULL. */
const void *cache_find(Cache *cache, CacheKey key);
void cache_hold(const void *value);    /* once more, for a caller that holds it */
void cache_release(const void *value); /* accepts NULL */

/* Room for a new value, to be filled and then published or discarded. `on_drop`, unless NULL,
 * releases the values that this one holds. */
void *cache_allocate(CacheKey key, size_t size, void (*on_drop)(void *value), Error *err);
/* Returns the value, held: this one, or its equal if another thread was first. */
const void *cache_publish(Cache *cache, void *value);
void cache_discard(void *value);
