/* What this process may use of the machine. */
#pragma once

#include "core/base.h"

/* `root` goes before /proc and /sys: it is "" for this machine. */

/* The cores that affinity and the cgroups' quotas allow; at least 1. */
int machine_cores(const char *root);

typedef struct {
    size_t bytes;
    const char *name; /* of the limit that leaves no more, for messages */
} MemoryLeft;

/* What could be taken without swapping, being throttled or passing a limit. */
MemoryLeft machine_memory(const char *root);
/* What `ulimit -v` and `ulimit -d` leave, which threads' stacks take of too; or SIZE_MAX. */
MemoryLeft machine_address_space(const char *root);

/* How many more files can be opened, counting no further than `enough`. */
int machine_free_descriptors(int enough);
