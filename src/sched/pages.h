/* A file of several pages, for an output that keeps them all. Each page is a job of its own, with
 * its own probe and plan, and they run in turn on the CPU through one encoder. */
#pragma once

#include "sched/batch.h"

/* Ends every such output of the loaded job. False means "full", as for batch_add. */
bool pages_convert(Worker *worker, Batch *batch, Job *job);
