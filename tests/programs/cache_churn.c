/* Threads ask the plan cache for far more values than it may keep. Every value must be the right
 * one, a held value must outlast them all, and the rest must stay near the budget. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "planner/cache.h"

enum {
    THREAD_COUNT = 8,
    REQUESTS = 20000,
    KEY_COUNT = 10000,
    VALUE_WORDS = 256,
    BUDGET_VALUES = 1000,
};

static Cache *cache;
static atomic_int live_values, next_seed;

static void require(bool condition, const char *claim)
{
    if (condition)
        return;
    fprintf(stderr, "not so: %s\n", claim);
    abort();
}

static void count_drop(void *value)
{
    (void)value;
    atomic_fetch_sub(&live_values, 1);
}

static const int *get(int number)
{
    CacheKey key = {.owner = &cache, .data = &number, .size = sizeof number};
    const int *found = cache_find(cache, key);
    if (found)
        return found;
    Error err;
    int *value = cache_allocate(key, VALUE_WORDS * sizeof *value, count_drop, &err);
    require(value, "there is memory");
    for (int i = 0; i < VALUE_WORDS; i++)
        value[i] = number;
    atomic_fetch_add(&live_values, 1);
    return cache_publish(cache, value);
}

static void *churn(void *unused)
{
    unsigned seed = (unsigned)atomic_fetch_add(&next_seed, 1);
    for (int i = 0; i < REQUESTS; i++) {
        int number = rand_r(&seed) % KEY_COUNT;
        const int *value = get(number);
        require(value[0] == number && value[VALUE_WORDS - 1] == number, "the value is its key's");
        require(atomic_load(&live_values) < 2 * BUDGET_VALUES, "the cache is bounded");
        cache_release(value);
    }
    return unused;
}

int main(void)
{
    Error err;
    cache = cache_create(sizeof(int) * VALUE_WORDS * BUDGET_VALUES, &err);
    require(cache, "there is memory");
    const int *held = get(KEY_COUNT);

    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        require(pthread_create(&threads[i], NULL, churn, NULL) == 0, "a thread starts");
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);

    require(get(KEY_COUNT) == held && held[0] == KEY_COUNT, "a held value stays");
    require(atomic_load(&live_values) > BUDGET_VALUES / 2, "the budget is used");
    cache_release(held);
    cache_release(held);
    cache_destroy(cache);
    require(atomic_load(&live_values) == 0, "every value is dropped once");
    return 0;
}
