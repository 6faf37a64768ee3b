#include "sched/backlog.h"

#include <string.h>

#include "sched/lane_pool.h"

/* Where slow files lead by this many, batches fill with them anyway. */
enum { COMMON_LEAD = 2, MAX_LEAD = 8 };

/* A lane's buffer for inputs is half its pinned memory, and each file starts at a round address. */
enum { INBOX_PARTS = 2, FILE_PADDING = 1024 };

bool job_is_slow_on_lane(const Job *job)
{
    const JpegScan *file = &job->probe.scan;
    for (int i = 0; job->probe.has_scan && i < file->progressive_count; i++)
        if (file->progressive[i].first > 0 && file->progressive[i].round > 0)
            return true;
    return false;
}

/* Nothing of it may have been reported, and its turn must not matter. */
static bool can_start_again(const Run *run, const Job *job)
{
    return job->pending_count == job->output_count && !job->item.member &&
           S_ISREG(job->item.input.status.st_mode) && !run->params->fail_fast;
}

static size_t inbox_size(void)
{
    const GpuStart *gpu = lane_pool_outcome();
    return gpu->pinned / (size_t)gpu->lane_count / INBOX_PARTS;
}

static void put_off(Backlog *backlog, const Job *job, size_t size)
{
    if (backlog->count == LANE_MAX_TASKS / job->output_count ||
        backlog->bytes + size > inbox_size()) {
        backlog->due = backlog->count;
        backlog->bytes = 0;
    }
    backlog->indices[backlog->count++] = job->item.index;
    backlog->bytes += size;
}

void backlog_consider(Backlog *backlog, Worker *worker, Job *job, bool batch_is_slow)
{
    Run *run = worker->run;
    if (backlog->gave_job || !job->file_in_lane)
        return;
    bool is_slow = job_is_slow_on_lane(job);
    backlog->slow_lead = clamp_int(backlog->slow_lead + (is_slow ? 1 : -1), -MAX_LEAD, MAX_LEAD);
    size_t size = job->item.input.size + FILE_PADDING;
    if (is_slow && !batch_is_slow && backlog->slow_lead < COMMON_LEAD && size <= inbox_size() / 2 &&
        run_unclaimed(run) > 0 && can_start_again(run, job)) {
        put_off(backlog, job, size);
        job_drop(worker, job);
        run->has_backlog = true;
    }
}

bool backlog_claim(Backlog *backlog, Run *run, size_t *index)
{
    backlog->gave_job = backlog->due > 0 || !run_claim(run, index);
    if (!backlog->gave_job)
        return true;
    if (backlog->due == 0)
        backlog->due = backlog->count;
    if (backlog->due == 0)
        return false;
    *index = backlog->indices[0];
    backlog->due--;
    backlog->count--;
    memmove(backlog->indices, backlog->indices + 1, (size_t)backlog->count * sizeof *index);
    return true;
}
