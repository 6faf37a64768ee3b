/* The --stats tables. */
#pragma once

#include "sched/sched.h"

/* The run's own phases, in seconds of wall time. */
typedef struct {
    double list, work, total;
} WallTimes;

void stats_print(const RunStats *stats, const WallTimes *wall);
