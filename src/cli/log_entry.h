/* The log's line of JSON for one output. */
#pragma once

#include <stdio.h>

#include "sched/reporter.h"

void log_entry_put(const FileReport *report, FILE *to);
