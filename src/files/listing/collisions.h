/* Claims a name for each output and for the log, before anything is written. */
#pragma once

#include "files/listing/claims.h"

/* Refuses, as ERR_USAGE, two writers of one file. Marks the inputs that were named before as
 * LISTED_REPEATED, and leaves the outputs' stamps that it came by. */
bool refuse_collisions(Claims *claims, Error *err);
