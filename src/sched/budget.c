#include "sched/budget.h"

#include <math.h>

static double mebibytes(size_t bytes)
{
    return (double)bytes / (1 << 20);
}

bool budget_allows(const Budget *budget, size_t bytes, Error *err)
{
    if (bytes <= budget->limit)
        return true;
    return error_set(err, ERR_MEMORY, "needs %.0fM of memory, more than the %.6gM that %s",
                     ceil(mebibytes(bytes)), floor(mebibytes(budget->limit) * 1000) / 1000,
                     budget->origin);
}

bool budget_allows_pipe(const Budget *budget, size_t bytes, Error *err)
{
    return bytes <= budget->limit / 2 ||
           error_set(err, ERR_MEMORY, "longer than the %zu bytes that %s", budget->limit / 2,
                     budget->origin);
}

/* A file that runs alone is not held back by what is set aside, so that it has the same fate with a
 * GPU as without. */
static bool has_room(const Budget *budget, size_t bytes)
{
    return budget->taken == 0 ||
           size_add(size_add(budget->set_aside, budget->taken), bytes) <= budget->limit;
}

static void count_taken(Budget *budget, size_t bytes)
{
    budget->taken += bytes;
    budget->peak = max_size(budget->peak, budget->set_aside + budget->taken);
}

bool budget_try_take(Budget *budget, size_t bytes)
{
    pthread_mutex_lock(&budget->lock);
    bool taken = bytes <= budget->limit && !budget_is_short(budget) && has_room(budget, bytes);
    if (taken)
        count_taken(budget, bytes);
    pthread_mutex_unlock(&budget->lock);
    return taken;
}

/* Each has a signal of its own, so that a release wakes only those that it serves. */
typedef struct Waiter {
    size_t bytes;
    bool served;
    pthread_cond_t signal;
    struct Waiter *next;
} Waiter;

static void serve_waiters(Budget *budget)
{
    while (budget->first && has_room(budget, budget->first->bytes)) {
        Waiter *waiter = budget->first;
        budget->first = waiter->next;
        budget->waiting--;
        count_taken(budget, waiter->bytes);
        waiter->served = true;
        pthread_cond_signal(&waiter->signal);
    }
}

void budget_take(Budget *budget, size_t bytes)
{
    Waiter waiter = {.bytes = bytes, .signal = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&budget->lock);
    *(budget->first ? &budget->last->next : &budget->first) = &waiter;
    budget->last = &waiter;
    budget->waiting++;
    serve_waiters(budget);
    while (!waiter.served)
        pthread_cond_wait(&waiter.signal, &budget->lock);
    if (!budget->first)
        budget->last = NULL;
    pthread_mutex_unlock(&budget->lock);
    pthread_cond_destroy(&waiter.signal);
}

void budget_give(Budget *budget, size_t bytes)
{
    pthread_mutex_lock(&budget->lock);
    budget->taken -= bytes;
    serve_waiters(budget);
    pthread_mutex_unlock(&budget->lock);
}

void budget_set_aside(Budget *budget, size_t bytes)
{
    pthread_mutex_lock(&budget->lock);
    budget->set_aside += bytes;
    pthread_mutex_unlock(&budget->lock);
}

void budget_put_back(Budget *budget, size_t bytes)
{
    pthread_mutex_lock(&budget->lock);
    budget->set_aside -= bytes;
    serve_waiters(budget);
    pthread_mutex_unlock(&budget->lock);
}
