/* Finds the pictures in a directory, from the entries' names and types alone where it can. */
#pragma once

#include "files/listing/listing.h"

/* Adds a directory's pictures, in the order of their names' bytes, and then its subdirectories'. */
bool walk_directory(Listing *listing, const char *directory, Error *err);
