/* Guesses, from the archives so far, how much is left to do and how long a stretch should be. That
 * chooses where and when work runs, and never changes its result. Its owner locks it. */
#pragma once

#include "sched/archive/scan.h"
#include "sched/run.h"

/* All zeros is the start. */
typedef struct {
    uint64_t opened, scanned; /* bytes of archives */
    size_t large_result;      /* the largest lately; 0 until there is one */
} Pace;

StretchLimits pace_limits(const Pace *pace, const Run *run, size_t held_bytes);
/* Counts what a scan has passed, and renews the run's guess at the pictures that are left. */
void pace_note_scan(Pace *pace, Run *run, uint64_t bytes, size_t pictures);
void pace_note_results(Pace *pace, const Stretch *complete);
