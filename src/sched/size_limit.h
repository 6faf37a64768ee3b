/* --max-bytes: a lossy output gets the highest quality that fits. The search runs on the host, from
 * the finished pixels, so the picture is filtered once and both back ends give the same bytes. */
#pragma once

#include "sched/job.h"

static inline bool output_seeks_quality(const Output *output)
{
    return output->variant->max_bytes && encode_is_lossy(&output->target);
}

/* Encodes once, or with a limit at most eight times. `*file` is the best that fits, or else the
 * smallest. It lies in the codec or in `kept`, which is the caller's to free. */
bool encode_within_limit(Worker *worker, const Output *output, const Image *pixels, Buffer *kept,
                         Bytes *file, Error *err);

/* Refuses a finished file that is over the limit. */
bool check_size_limit(const Job *job, const Output *output, size_t size, Error *err);
