/* Fills a listing from the operands and the list of -T, walking the directories among them. */
#pragma once

#include "files/listing/listing.h"

/* Walks stay out of `output_directory`, which may be NULL. */
bool gather_inputs(Listing *listing, const char *output_directory, Error *err);
