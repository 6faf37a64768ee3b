/* Protects the files that a run reads: its inputs, its list, and the pipeline's files. */
#pragma once

#include "files/listing/claims.h"

/* Refuses, as ERR_USAGE, a claim to any of them, but for that of an input to itself in place.
 * Leaves the inputs' stamps that it came by. */
bool refuse_overwrites(Claims *claims, Error *err);
