/* Fills a listing from the operands and the list of -T, walking the directories among them. */
#pragma once

#include "files/listing/destinations.h"

/* Walks stay out of the destinations' directories. */
bool gather_inputs(Listing *listing, const Destinations *destinations, Error *err);
