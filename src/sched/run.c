#include "sched/run.h"

#include <stdarg.h>

bool run_claim(Run *run, size_t *index)
{
    *index = atomic_fetch_add_explicit(&run->next, 1, memory_order_relaxed);
    return run_wants(run, *index);
}

size_t run_unclaimed(const Run *run)
{
    size_t end = atomic_load_explicit(&run->end, memory_order_relaxed);
    return end - min_size(atomic_load_explicit(&run->next, memory_order_relaxed), end);
}

void run_stop_at(Run *run, size_t index)
{
    pthread_mutex_lock(&run->lock);
    run->end = min_size(run->end, index);
    pthread_mutex_unlock(&run->lock);
}

void run_abort(Run *run, const Error *cause)
{
    pthread_mutex_lock(&run->lock);
    if (!run->aborted)
        *run->error = *cause;
    run->aborted = true;
    run->end = 0;
    pthread_mutex_unlock(&run->lock);
}

void run_notice(const Run *run, bool is_warning, const char *format, ...)
{
    char message[sizeof(Error) + 128];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    const Reporter *reporter = &run->params->reporter;
    reporter->notice(reporter->context, is_warning, message);
}
