#include "sched/crew.h"

#include <stdlib.h>

#include "core/thread.h"

static void *serve(void *argument)
{
    Crew *crew = argument;
    crew->params.work(crew->params.context);
    if (--crew->working == 0)
        band_pool_close(crew->bands);
    else
        band_pool_help(crew->bands);
    return NULL;
}

static bool may_grow(const Crew *crew, int size)
{
    return crew->size < min_int(size, crew->limit);
}

void crew_grow(Crew *crew, int size)
{
    if (!may_grow(crew, size))
        return;
    pthread_mutex_lock(&crew->lock);
    while (may_grow(crew, size)) {
        crew->working++;
        if (thread_start(&crew->threads[crew->size], serve, crew)) {
            crew->size++;
        } else {
            crew->working--;
            crew->limit = crew->size;
        }
    }
    pthread_mutex_unlock(&crew->lock);
}

bool crew_run(Crew *crew, const CrewParams *params, Error *err)
{
    *crew = (Crew){.params = *params,
                   .size = 1,
                   .limit = params->limit,
                   .working = 1,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    crew->threads = calloc((size_t)params->limit, sizeof(pthread_t));
    if (!crew->threads)
        return error_out_of_memory(err);
    crew->bands = band_pool_create(err);
    bool ready = crew->bands != NULL;
    if (ready) {
        crew_grow(crew, params->first_size);
        serve(crew);
    }
    for (int i = 1; i < crew->size; i++)
        pthread_join(crew->threads[i], NULL);
    band_pool_destroy(crew->bands);
    free(crew->threads);
    return ready;
}
