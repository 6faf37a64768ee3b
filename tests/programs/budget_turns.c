/* A large request waits for memory, and then a small one comes that would fit. Prints what happens,
 * in order. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/thread.h"
#include "sched/budget.h"

enum { LIMIT = 10, HELD = 6 };

static Budget budget = BUDGET_OF(LIMIT, "the test allows");

static void *take_turn(void *bytes)
{
    size_t size = *(size_t *)bytes;
    budget_take(&budget, size);
    printf("%zu taken\n", size);
    budget_give(&budget, size);
    return NULL;
}

/* Returns once the new thread is waiting. If it ends without having to, the program fails. */
static pthread_t queue_up(size_t *bytes)
{
    int waiting = budget.waiting;
    pthread_t thread;
    if (!thread_start(&thread, take_turn, bytes))
        abort();
    while (budget.waiting == waiting)
        if (pthread_tryjoin_np(thread, NULL) == 0 || sched_yield() != 0)
            exit(1);
    return thread;
}

int main(void)
{
    static size_t large = LIMIT, small = 1;
    budget_take(&budget, HELD);
    pthread_t first = queue_up(&large);
    printf("overtaking %s\n", budget_try_take(&budget, small) ? "allowed" : "refused");
    pthread_t second = queue_up(&small);
    printf("%d given\n", HELD);
    budget_give(&budget, HELD);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return 0;
}
