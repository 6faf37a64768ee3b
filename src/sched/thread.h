#pragma once

#include <pthread.h>
#include <stdbool.h>

/* A fixed size, so that neither a small `ulimit -s` nor a huge one matters. */
enum { THREAD_STACK_SIZE = 4 << 20 };

static inline bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE) == 0 &&
                   pthread_create(thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}
