/* Lets outputs lie beside their sources: a file that is another input's output is no input. */
#pragma once

#include "files/listing/destinations.h"

/* Takes such files out of the listing, but for those that a list named. If there were any,
 * `*were_listed` then says of each output, by its number, whether it was one. Give it to free. */
bool set_outputs_aside(Listing *listing, const Destinations *destinations, bool **were_listed,
                       Error *err);
