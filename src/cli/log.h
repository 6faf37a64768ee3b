/* The --log file: one JSON object a line for each output. Any thread may add to it. */
#pragma once

#include "sched/sched.h"

/* "-" is standard output. There is one log to a process, so that a signal can find it. */
bool log_open(const char *path, const OutputParams *output, Error *err);
/* Whether the log is a file, as opposed to a pipe or a terminal. It never blocks. */
bool log_is_on_disk(void);
bool log_add(const FileReport *report, Error *err);
/* Writes the lines that are waiting, and drops any that come later. Does nothing with no log. */
bool log_close(Error *err);
