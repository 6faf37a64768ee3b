/* Makes sure, before anything is written, that the run would destroy nothing. */
#pragma once

#include "files/listing/destination.h"

/* Refuses, as ERR_USAGE, two writers of one name and any write to a file that the run reads. Marks
 * the inputs that were named before as ITEM_REPEATED, and leaves the stamps that it came by. */
bool survey_outputs(Listing *listing, const Destination *destination, Error *err);
