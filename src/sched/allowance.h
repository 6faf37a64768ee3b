/* How much of the machine a run takes: its memory budget and its threads. */
#pragma once

#include "core/base.h"

typedef struct {
    size_t budget;
    char origin[128]; /* of the budget, as in "the 8M that --max-memory allows" */
    int jobs;         /* the workers for the CPU */
    int most_threads; /* that the address space has room for */
} Allowance;

/* Each of the two is 0 unless the user gave it. */
Allowance allowance_for(size_t max_memory, int jobs);

/* Has the C library keep no more memory than the allowance leaves for so many threads. */
void allowance_tune_allocator(const Allowance *allowance, int threads);
