/* Helpers take bands of passes, while each owner moves the rows of its source and its sink. An
 * owner can do every band itself and waits only for those that a helper has begun, so a helper
 * that sleeps, or never comes, delays nothing. */
#include "cpu/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/buffer.h"

enum {
    /* Waking a helper costs the owner a system call, so it lets a few bands gather first. */
    BANDS_PER_WAKE = 4,
    /* No budget counts a helper's memory, so it leaves outsize chains to their owners. */
    MAX_HELPER_SCRATCH = 2 << 20,
};

struct BandPool {
    pthread_mutex_t lock;
    pthread_cond_t work;
    Share *shares;
    atomic_int helpers;
    bool closed;
};

BandPool *band_pool_create(Error *err)
{
    BandPool *pool = allocate_zeroed(sizeof *pool, err);
    if (!pool)
        return NULL;
    *pool = (BandPool){.lock = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER};
    return pool;
}

void band_pool_close(BandPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
}

void band_pool_destroy(BandPool *pool)
{
    if (!pool)
        return;
    pthread_cond_destroy(&pool->work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static void wake_if_useful(Share *share)
{
    if (find_ready_node(share->chain, NULL, true))
        pthread_cond_signal(&share->pool->work);
}

/* Does one band of the share, if it can. The lock is let go meanwhile. */
static bool help_with(Share *share, Buffer *scratch)
{
    Error ignored;
    Node *node = find_ready_node(share->chain, NULL, true);
    if (!node || !buffer_reserve(scratch, share->chain->scratch_bytes, &ignored))
        return false;
    BandTask task = band_task_claim(share->chain, node);
    share->helping++;
    wake_if_useful(share);
    pthread_mutex_unlock(&share->pool->lock);
    band_task_compute(&task, scratch->data, share->timed);
    pthread_mutex_lock(&share->pool->lock);
    band_task_finish(share->chain, &task);
    share->helping--;
    pthread_cond_signal(&share->progress);
    return true;
}

void band_pool_help(BandPool *pool)
{
    Buffer scratch = {0};
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->helpers, 1);
    while (!pool->closed) {
        Share *share = pool->shares;
        while (share && !help_with(share, &scratch))
            share = share->next;
        if (!share)
            pthread_cond_wait(&pool->work, &pool->lock);
    }
    atomic_fetch_sub(&pool->helpers, 1);
    pthread_mutex_unlock(&pool->lock);
    buffer_free(&scratch);
}

bool share_begin(Share *share, BandPool *pool, Chain *chain, bool timed)
{
    if (!pool || atomic_load(&pool->helpers) == 0 || chain->scratch_bytes > MAX_HELPER_SCRATCH)
        return false;
    pthread_mutex_lock(&pool->lock);
    *share = (Share){.pool = pool,
                     .chain = chain,
                     .timed = timed,
                     .progress = PTHREAD_COND_INITIALIZER,
                     .next = pool->shares};
    pool->shares = share;
    pthread_mutex_unlock(&pool->lock);
    return true;
}

/* The owner prefers the sink and the source, since helpers cannot run those. */
static Node *find_for_owner(Chain *chain)
{
    Node *first = chain->nodes;
    Node *last = &chain->nodes[chain->count - 1];
    if (last->kind == NODE_SINK && node_is_ready(chain, last))
        return last;
    if (first->kind == NODE_SOURCE && node_is_ready(chain, first))
        return first;
    return find_ready_node(chain, NULL, true);
}

bool share_claim(Share *share, BandTask *task)
{
    pthread_mutex_lock(&share->pool->lock);
    Node *node = find_for_owner(share->chain);
    while (!node && share->helping > 0) {
        pthread_cond_wait(&share->progress, &share->pool->lock);
        node = find_for_owner(share->chain);
    }
    if (node) {
        *task = band_task_claim(share->chain, node);
        if (node->kind == NODE_PASS || share->unannounced >= BANDS_PER_WAKE) {
            share->unannounced = 0;
            wake_if_useful(share);
        }
    }
    pthread_mutex_unlock(&share->pool->lock);
    return node != NULL;
}

void share_finish(Share *share, const BandTask *task)
{
    pthread_mutex_lock(&share->pool->lock);
    band_task_finish(share->chain, task);
    share->unannounced++;
    pthread_mutex_unlock(&share->pool->lock);
}

void share_end(Share *share)
{
    BandPool *pool = share->pool;
    pthread_mutex_lock(&pool->lock);
    Share **link = &pool->shares;
    while (*link != share)
        link = &(*link)->next;
    *link = share->next;
    while (share->helping > 0)
        pthread_cond_wait(&share->progress, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&share->progress);
}
