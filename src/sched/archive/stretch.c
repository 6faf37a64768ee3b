#include "sched/archive/stretch.h"

#include <stdlib.h>

static Buffer emptied(Buffer buffer)
{
    buffer.size = 0;
    return buffer;
}

void stretch_reset(Stretch *stretch, struct Archive *archive)
{
    *stretch = (Stretch){.archive = archive,
                         .members = emptied(stretch->members),
                         .samples = emptied(stretch->samples),
                         .names = emptied(stretch->names),
                         .heads = emptied(stretch->heads),
                         .results = emptied(stretch->results)};
}

size_t stretch_memory(const Stretch *stretch)
{
    return sizeof *stretch + stretch->members.capacity + stretch->samples.capacity +
           stretch->names.capacity + stretch->heads.capacity + stretch->results.capacity;
}

void stretch_destroy(Stretch *stretch)
{
    buffer_free(&stretch->members);
    buffer_free(&stretch->samples);
    buffer_free(&stretch->names);
    buffer_free(&stretch->heads);
    buffer_free(&stretch->results);
    free(stretch);
}
