#pragma once

#include "sched/batch.h"

/* Runs the batch and ends its jobs. If the GPU is lost, the batch gives up its lane. */
void batch_run(Worker *worker, Batch *batch);
