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

size_t run_items_claimed(const Run *run)
{
    return run->shelf ? run->members_claimed : run->file_count - run_unclaimed(run);
}

size_t run_items_left(const Run *run)
{
    return run->shelf ? run->members_left : run_unclaimed(run);
}

int run_workers_needed(const Run *run, int workers)
{
    return run->shelf && run->file_count > 0 ? workers
                                             : (int)min_size((size_t)workers, run->file_count);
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

void run_note_error(Run *run, const Error *err)
{
    if (err->kind != ERR_FATAL)
        return;
    Error cause = *err;
    error_prefix(&cause, "stopped");
    run_abort(run, &cause);
}

void run_report(Run *run, size_t index, const FileReport *report)
{
    if (report->status == FILE_FAILED && run->params->fail_fast)
        run_stop_at(run, index);
    if (report->status == FILE_FAILED && run->params->record)
        record_note_failure(run->params->record, index);
    const Reporter *reporter = &run->params->reporter;
    Error err;
    if (!reporter->file_done(reporter->context, report, &err))
        run_abort(run, &err);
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
