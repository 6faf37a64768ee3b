#include "sched/archive/window.h"

/* It holds several batches of each worker, in at most one part in this many of the budget. */
enum { BYTES_PER_JOB = 16 << 20, BUDGET_PARTS = 8, STRETCHES_PER_JOB = 16 };

Window window_for(size_t budget, int jobs)
{
    size_t limit = min_size(size_mul((size_t)jobs, BYTES_PER_JOB), budget / BUDGET_PARTS);
    return (Window){.limit = limit, .stretch_bytes = limit / (size_t)jobs / STRETCHES_PER_JOB};
}

void window_free(Window *window)
{
    while (window->spare)
        stretch_destroy(window_take_spare(window));
}

Stretch *window_take_spare(Window *window)
{
    Stretch *stretch = window->spare;
    if (stretch) {
        window->spare = stretch->next;
        window->spare_bytes -= stretch_memory(stretch);
    }
    return stretch;
}

void window_count(Window *window, Stretch *stretch)
{
    window->held_bytes -= stretch->counted_bytes;
    stretch->counted_bytes = stretch_memory(stretch);
    window->held_bytes += stretch->counted_bytes;
}

void window_retire(Window *window, Stretch *stretch)
{
    window->held_bytes -= stretch->counted_bytes;
    size_t bytes = stretch_memory(stretch);
    if (window->held_bytes + window->spare_bytes + bytes > window->limit) {
        stretch_destroy(stretch);
        return;
    }
    stretch->next = window->spare;
    window->spare = stretch;
    window->spare_bytes += bytes;
}
