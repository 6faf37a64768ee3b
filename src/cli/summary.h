/* The line that ends a run. */
#pragma once

#include "cli/report.h"

/* Gives the counts, the rate, and what the walk passed over. */
void summary_print(const Report *report, const FileList *files, double seconds);
/* Says that the directories held no picture, and what they held instead. */
void summary_print_nothing_found(const Report *report, const FileList *files, bool all_formats);
