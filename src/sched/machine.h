/* What this process may use of the machine. */
#pragma once

#include "core/base.h"

/* `root` goes before /proc and /sys: it is "" for this machine. */

/* The cores that affinity and the cgroups' quotas allow; at least 1. */
int machine_cores(const char *root);
/* The bytes that could be taken without swapping or passing a limit. */
size_t machine_memory(const char *root);
/* How many more files can be opened, counting no further than `enough`. */
int machine_free_descriptors(int enough);
