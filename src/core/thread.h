#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

/* A fixed size, so that neither a small `ulimit -s` nor a huge one matters. */
enum { THREAD_STACK_SIZE = 4 << 20 };

/* False leaves errno set. */
static inline bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    int code = pthread_attr_init(&attributes);
    if (code == 0) {
        code = pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
        if (code == 0)
            code = pthread_create(thread, &attributes, body, argument);
        pthread_attr_destroy(&attributes);
    }
    errno = code;
    return code == 0;
}
