/* Decides whether a run has seen enough to prune, and reports what became of each stale output. */
#pragma once

#include "cli/report.h"

/* Call it after a run that was not stopped. False means that it could not go on. */
bool prune_outputs(const RunParams *params, Report *report, Error *err);
