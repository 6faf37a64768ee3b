#include "sched/archive/pace.h"

/* A stretch is long enough to make its locks and its write cheap. */
enum { MAX_PICTURES = 32, MAX_ARCHIVE_BYTES = 4 << 20 };
/* Towards the end stretches shrink, so that each worker still gets this many. */
enum { LAST_STRETCHES = 4 };

/* Archives that are still to come are taken to be like those so far, skipped ones included. */
static double bytes_left(const Pace *pace, const Run *run)
{
    double claimed = (double)(run->file_count - run_unclaimed(run));
    return (double)pace->opened * ((double)run->file_count / claimed) - (double)pace->scanned;
}

StretchLimits pace_limits(const Pace *pace, const Run *run, size_t held_bytes)
{
    double fair_part = bytes_left(pace, run) / (run->jobs * LAST_STRETCHES);
    return (StretchLimits){
        .pictures =
            pace->large_result ? min_size(held_bytes / pace->large_result, MAX_PICTURES) : 1,
        .archive_bytes = fair_part < MAX_ARCHIVE_BYTES ? (size_t)fair_part : MAX_ARCHIVE_BYTES,
        .held_bytes = held_bytes};
}

void pace_note_scan(Pace *pace, Run *run, uint64_t bytes, size_t pictures)
{
    pace->scanned += bytes;
    size_t claimed = atomic_fetch_add(&run->members_claimed, pictures) + pictures;
    size_t unclaimed =
        (size_t)(bytes_left(pace, run) * (double)claimed / ((double)pace->scanned + 1));
    run->members_left = pictures + unclaimed + 1;
    const Reporter *reporter = &run->params->reporter;
    reporter->expect(reporter->context, claimed + unclaimed);
}

void pace_note_results(Pace *pace, const Stretch *complete)
{
    if (complete->pictures > 0)
        pace->large_result = max_size(complete->largest_result, pace->large_result / 8 * 7) + 1;
}
