/* The memory that a run may use, which workers take shares of. Those that have to wait are served
 * in turn, and nobody overtakes them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/error.h"

typedef struct {
    size_t limit;
    const char *origin; /* for messages, as in "the 8M that --max-memory allows" */
    size_t set_aside, taken, peak;
    struct Waiter *first, *last;
    atomic_int waiting;
    pthread_mutex_t lock;
} Budget;

#define BUDGET_OF(bytes, words)                                                                    \
    {                                                                                              \
        .limit = (bytes), .origin = (words), .lock = PTHREAD_MUTEX_INITIALIZER                     \
    }

/* Fails, naming the limit, if no amount of waiting would give `bytes`. */
bool budget_allows(const Budget *budget, size_t bytes, Error *err);
/* Likewise for a pipe's bytes, which may take half of it. */
bool budget_allows_pipe(const Budget *budget, size_t bytes, Error *err);
/* Takes `bytes` if they are free and nobody waits. */
bool budget_try_take(Budget *budget, size_t bytes);
/* Waits for `bytes`, which the budget allows. The caller holds none, so waits form no cycle. */
void budget_take(Budget *budget, size_t bytes);
void budget_give(Budget *budget, size_t bytes);
/* Counts memory that is held until the run ends, or until it is put back. */
void budget_set_aside(Budget *budget, size_t bytes);
void budget_put_back(Budget *budget, size_t bytes);

/* Whether somebody waits, so that what is not in use should be given back. */
static inline bool budget_is_short(const Budget *budget)
{
    return atomic_load_explicit(&budget->waiting, memory_order_relaxed) > 0;
}
