#pragma once

#include <signal.h>

#include "core/error.h"

/* From now on SIGINT, SIGTERM and SIGHUP, unless they were ignored, remove temporary files and
 * finish the log before they end the process. Call it before any other thread starts. */
bool signals_watch(Error *err);

/* For SIGPIPE and SIGXFSZ: the write then fails and can be reported, and the process lives. */
void signals_ignore(int number);

/* Never returns if a signal is ending the process, so that no exit status gets in first. */
void signals_yield(void);
