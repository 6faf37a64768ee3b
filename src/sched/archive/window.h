/* The part of the memory budget that holds stretches until they are written. It keeps used ones for
 * the next claim. Its owner locks it. */
#pragma once

#include "sched/archive/stretch.h"

typedef struct {
    size_t limit;
    size_t stretch_bytes; /* what one stretch should hold at most */
    size_t held_bytes, spare_bytes;
    Stretch *spare;
} Window;

Window window_for(size_t budget, int jobs);
void window_free(Window *window);

static inline bool window_has_room(const Window *window)
{
    return window->held_bytes <= window->limit;
}

/* A used stretch, or NULL. */
Stretch *window_take_spare(Window *window);
/* Counts what the stretch holds by now. */
void window_count(Window *window, Stretch *stretch);
/* Takes one that has been written, and keeps or frees it. */
void window_retire(Window *window, Stretch *stretch);
