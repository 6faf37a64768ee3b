#include "files/output/unreported.h"

#include <stdatomic.h>

static atomic_int owing_threads;
static _Thread_local bool owes_report;

void unreported_add(void)
{
    if (!owes_report)
        owing_threads++;
    owes_report = true;
}

void unreported_clear(void)
{
    if (owes_report)
        owing_threads--;
    owes_report = false;
}

bool unreported_remain(void)
{
    return owing_threads > 0;
}
