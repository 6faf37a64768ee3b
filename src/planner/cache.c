/* A hash table with a lock for each stripe of buckets. To make room, a clock hand passes over the
 * buckets and drops what has not been asked for since its last round. */
#include "planner/cache.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"

enum { BUCKET_COUNT = 4096, STRIPE_COUNT = 64, CACHE_LINE = 64 };

/* The hand needs one round to mark a value as unused, one to drop it, and one to drop the values
 * that it held. */
enum { MAX_ROUNDS = 3 };

/* While the cache is over its budget, the hand goes round this often for each budget's worth of
 * new values. So it keeps up with them, yet costs little when the excess is all held. */
enum { ROUNDS_PER_BUDGET = 16 };

typedef struct Entry {
    struct Entry *next;
    CacheKey key; /* its bytes follow the value */
    size_t bytes;
    void (*on_drop)(void *value);
    atomic_int holders; /* rises from 0 only under the lock, so a 0 seen there stays 0 */
    bool recent;
    max_align_t value[];
} Entry;

typedef struct {
    alignas(CACHE_LINE) pthread_mutex_t lock;
} Stripe;

struct Cache {
    Stripe stripes[STRIPE_COUNT];
    Entry *buckets[BUCKET_COUNT];
    size_t budget;
    atomic_size_t bytes, hand;
};

static Entry *entry_of(const void *value)
{
    return (Entry *)((const char *)value - offsetof(Entry, value));
}

static size_t bucket_of(CacheKey key)
{
    return hash_bytes(key.data, key.size, 0) % BUCKET_COUNT;
}

static pthread_mutex_t *lock_of(Cache *cache, size_t bucket)
{
    return &cache->stripes[bucket % STRIPE_COUNT].lock;
}

static const void *hold_match(Entry *chain, CacheKey key)
{
    for (Entry *entry = chain; entry; entry = entry->next) {
        if (entry->key.owner == key.owner && entry->key.size == key.size &&
            memcmp(entry->key.data, key.data, key.size) == 0) {
            atomic_fetch_add(&entry->holders, 1);
            entry->recent = true;
            return entry->value;
        }
    }
    return NULL;
}

/* Unlinks the entries that have gone unused, and returns them as a chain. */
static Entry *take_stale(Entry **link)
{
    Entry *stale = NULL;
    while (*link) {
        Entry *entry = *link;
        if (entry->recent || atomic_load(&entry->holders) > 0) {
            entry->recent = false;
            link = &entry->next;
        } else {
            *link = entry->next;
            entry->next = stale;
            stale = entry;
        }
    }
    return stale;
}

static void sweep_bucket(Cache *cache, size_t bucket)
{
    pthread_mutex_lock(lock_of(cache, bucket));
    Entry *stale = take_stale(&cache->buckets[bucket]);
    pthread_mutex_unlock(lock_of(cache, bucket));
    while (stale) {
        Entry *next = stale->next;
        atomic_fetch_sub(&cache->bytes, stale->bytes);
        cache_discard(stale->value);
        stale = next;
    }
}

static void make_room(Cache *cache, size_t added)
{
    size_t due = size_mul(added, (size_t)ROUNDS_PER_BUDGET * BUCKET_COUNT) / cache->budget + 1;
    for (size_t i = 0; i < min_size(due, (size_t)MAX_ROUNDS * BUCKET_COUNT); i++) {
        if (atomic_load(&cache->bytes) <= cache->budget)
            return;
        sweep_bucket(cache, atomic_fetch_add(&cache->hand, 1) % BUCKET_COUNT);
    }
}

Cache *cache_create(size_t budget, Error *err)
{
    Cache *cache = aligned_alloc(alignof(Cache), sizeof *cache);
    if (!cache) {
        error_out_of_memory(err);
        return NULL;
    }
    memset(cache, 0, sizeof *cache);
    cache->budget = budget;
    for (int i = 0; i < STRIPE_COUNT; i++)
        pthread_mutex_init(&cache->stripes[i].lock, NULL);
    return cache;
}

void cache_destroy(Cache *cache)
{
    if (!cache)
        return;
    /* Values point to one another, so all release what they hold before any is freed. */
    for (int i = 0; i < BUCKET_COUNT; i++)
        for (Entry *entry = cache->buckets[i]; entry; entry = entry->next)
            if (entry->on_drop)
                entry->on_drop(entry->value);
    for (int i = 0; i < BUCKET_COUNT; i++) {
        while (cache->buckets[i]) {
            Entry *entry = cache->buckets[i];
            cache->buckets[i] = entry->next;
            free(entry);
        }
    }
    for (int i = 0; i < STRIPE_COUNT; i++)
        pthread_mutex_destroy(&cache->stripes[i].lock);
    free(cache);
}

const void *cache_find(Cache *cache, CacheKey key)
{
    size_t bucket = bucket_of(key);
    pthread_mutex_lock(lock_of(cache, bucket));
    const void *value = hold_match(cache->buckets[bucket], key);
    pthread_mutex_unlock(lock_of(cache, bucket));
    return value;
}

void cache_hold(const void *value)
{
    atomic_fetch_add(&entry_of(value)->holders, 1);
}

void cache_release(const void *value)
{
    if (value)
        atomic_fetch_sub(&entry_of(value)->holders, 1);
}

void *cache_allocate(CacheKey key, size_t size, void (*on_drop)(void *value), Error *err)
{
    size_t bytes = size_add(sizeof(Entry) + key.size, size);
    Entry *entry = bytes <= PTRDIFF_MAX ? malloc(bytes) : NULL;
    if (!entry) {
        error_out_of_memory(err);
        return NULL;
    }
    key.data = memcpy((char *)entry->value + size, key.data, key.size);
    *entry = (Entry){.key = key, .bytes = bytes, .on_drop = on_drop, .holders = 1, .recent = true};
    return entry->value;
}

const void *cache_publish(Cache *cache, void *value)
{
    Entry *entry = entry_of(value);
    size_t bucket = bucket_of(entry->key);
    pthread_mutex_lock(lock_of(cache, bucket));
    const void *earlier = hold_match(cache->buckets[bucket], entry->key);
    if (!earlier) {
        entry->next = cache->buckets[bucket];
        cache->buckets[bucket] = entry;
    }
    pthread_mutex_unlock(lock_of(cache, bucket));
    if (earlier) {
        cache_discard(value);
        return earlier;
    }
    atomic_fetch_add(&cache->bytes, entry->bytes);
    make_room(cache, entry->bytes);
    return value;
}

void cache_discard(void *value)
{
    Entry *entry = entry_of(value);
    if (entry->on_drop)
        entry->on_drop(value);
    free(entry);
}
