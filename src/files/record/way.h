/* Outputs are recorded relative to the record, so that the two can move together. */
#pragma once

#include "files/path.h"

/* The relative path from one directory to another, either of which may be yet to be made. It is
 * empty, or ends in a slash. */
void find_way(const char *from_directory, const char *to_directory, Path *way);
