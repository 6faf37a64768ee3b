#include "sched/allowance.h"

#include <limits.h>
#include <stdio.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/thread.h"
#include "sched/machine.h"

enum { LEAST_DEFAULT_BUDGET = 32 << 20 };

/* A worker's stack, and what it holds outside the budget. */
enum { BYTES_PER_THREAD = 2 * THREAD_STACK_SIZE };
/* Of a limited address space, the budget gets at most half and the threads a quarter. The rest is
 * for the gaps that the allocator leaves. */
enum { BUDGET_PARTS = 2, THREAD_PARTS = 4 };

static void take_half(Allowance *allowance, MemoryLeft left, const char *advice)
{
    allowance->budget = max_size(left.bytes / BUDGET_PARTS, LEAST_DEFAULT_BUDGET);
    snprintf(allowance->origin, sizeof allowance->origin, "%s leaves for pictures%s", left.name,
             advice);
}

Allowance allowance_for(size_t max_memory, int jobs)
{
    Allowance allowance = {.budget = max_memory, .origin = "--max-memory allows"};
    MemoryLeft space = machine_address_space("");
    if (!max_memory)
        take_half(&allowance, machine_memory(""), "; see --max-memory");
    else if (space.bytes != SIZE_MAX && max_memory > space.bytes / BUDGET_PARTS)
        take_half(&allowance, space, "");

    size_t threads = space.bytes / THREAD_PARTS / BYTES_PER_THREAD;
    allowance.most_threads = max_int((int)min_size(threads, INT_MAX), 1);
    allowance.jobs = min_int(jobs ? jobs : machine_cores(""), allowance.most_threads);
    return allowance;
}

void allowance_tune_allocator(const Allowance *allowance, int threads)
{
#ifdef __GLIBC__
    /* glibc keeps tens of megabytes of freed memory for each thread, which spares page faults but
     * is in no budget. With a fixed threshold it keeps none but small blocks. */
    enum { ROOMY_BYTES_PER_THREAD = 128 << 20, SMALL_BLOCK_BYTES = 256 << 10 };
    if (allowance->budget / (size_t)threads < ROOMY_BYTES_PER_THREAD) {
        mallopt(M_MMAP_THRESHOLD, SMALL_BLOCK_BYTES);
        mallopt(M_TRIM_THRESHOLD, 4 * SMALL_BLOCK_BYTES);
    }
    /* It also gives each thread an arena, which takes up to this much address space to set up. */
    enum { ARENA_BYTES = 128 << 20 };
    if (allowance->most_threads / threads < ARENA_BYTES / BYTES_PER_THREAD)
        mallopt(M_ARENA_MAX, 1);
#else
    (void)allowance;
    (void)threads;
#endif
}
