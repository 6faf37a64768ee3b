#pragma once

#include "cli/options.h"
#include "cli/status.h"

/* Does the job that the options describe, and tells the user how it went. */
Status run_command(const Options *options);

/* Shows an error that ends the program, and gives the status for it. */
Status run_refuse(const Error *err);
