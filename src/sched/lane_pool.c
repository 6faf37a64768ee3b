#include "sched/lane_pool.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "core/clock.h"
#include "core/thread.h"

static struct {
    GpuParams params;
    int ordinals[MAX_GPUS];
    struct timespec began; /* on the clock that timed waits use */
    GpuStart outcome;
    Lane *free_lanes[MAX_LANES];
    /* Both change under the lock, and may be read without it. */
    atomic_int free_count;
    _Atomic GpuState state;
} pool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void *open_gpu(void *unused)
{
    GpuStart *outcome = &pool.outcome;
    double began = clock_now();
    outcome->gpu = gpu_open(&pool.params, &outcome->error);
    outcome->seconds = clock_now() - began;
    if (outcome->gpu) {
        outcome->lane_count = gpu_lane_count(outcome->gpu);
        outcome->pinned = gpu_stats(outcome->gpu).pinned.peak_bytes;
    }

    pthread_mutex_lock(&lock);
    for (int i = outcome->lane_count - 1; i >= 0; i--)
        pool.free_lanes[pool.free_count++] = gpu_lane(outcome->gpu, i);
    pool.state = outcome->gpu ? GPU_READY : GPU_UNUSABLE;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return unused;
}

void lane_pool_start(const GpuParams *params)
{
    pthread_mutex_lock(&lock);
    bool first = pool.state == GPU_ASLEEP;
    if (first) {
        memcpy(pool.ordinals, params->ordinals, (size_t)params->ordinal_count * sizeof(int));
        pool.params = *params;
        pool.params.ordinals = pool.ordinals;
        clock_gettime(CLOCK_REALTIME, &pool.began);
        pool.state = GPU_STARTING;
    }
    pthread_mutex_unlock(&lock);
    if (!first)
        return;

    pthread_t thread;
    if (thread_start(&thread, open_gpu, NULL))
        pthread_detach(thread);
    else
        open_gpu(NULL);
}

GpuState lane_pool_state(void)
{
    return pool.state;
}

GpuState lane_pool_await(void)
{
    pthread_mutex_lock(&lock);
    while (pool.state == GPU_STARTING)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return pool.state;
}

static struct timespec later_by(struct timespec time, double seconds)
{
    const int64_t billion = 1000000000;
    int64_t nanoseconds = time.tv_nsec + (int64_t)(seconds * (double)billion);
    return (struct timespec){.tv_sec = time.tv_sec + (time_t)(nanoseconds / billion),
                             .tv_nsec = (long)(nanoseconds % billion)};
}

GpuState lane_pool_await_until(double seconds)
{
    pthread_mutex_lock(&lock);
    struct timespec deadline = later_by(pool.began, seconds);
    int status = 0;
    while (pool.state == GPU_STARTING && status != ETIMEDOUT)
        status = pthread_cond_timedwait(&changed, &lock, &deadline);
    pthread_mutex_unlock(&lock);
    return pool.state;
}

const GpuStart *lane_pool_outcome(void)
{
    return &pool.outcome;
}

static Lane *take(bool may_wait)
{
    pthread_mutex_lock(&lock);
    while (may_wait && pool.state == GPU_READY && pool.free_count == 0)
        pthread_cond_wait(&changed, &lock);
    Lane *lane = NULL;
    if (pool.state == GPU_READY && pool.free_count > 0)
        lane = pool.free_lanes[--pool.free_count];
    pthread_mutex_unlock(&lock);
    return lane;
}

Lane *lane_pool_try_take(void)
{
    return pool.free_count > 0 ? take(false) : NULL;
}

Lane *lane_pool_take(void)
{
    return take(true);
}

void lane_pool_give(Lane *lane)
{
    pthread_mutex_lock(&lock);
    pool.free_lanes[pool.free_count++] = lane;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

bool lane_pool_lose(void)
{
    pthread_mutex_lock(&lock);
    bool first = pool.state == GPU_READY;
    pool.state = GPU_LOST;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return first;
}
