#pragma once

#include "sched/run.h"

/* A worker's life: claims files until none is left, and sends each to the CPU or to a lane. */
void dispatch_items(Run *run);
