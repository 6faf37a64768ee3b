/* Where each of an input's outputs goes: one Destination for each variant. */
#pragma once

#include "files/listing/destination.h"

/* All zeros is harmless to free. */
typedef struct {
    Destination *at;
    size_t count;
    Path directory; /* above them all, whatever values --each has */
} Destinations;

/* Refuses, as ERR_USAGE, an -o that gives two variants one name. */
bool destinations_parse(Destinations *destinations, const FileListParams *params, Error *err);
void destinations_free(Destinations *destinations);

/* NULL for standard output and in place. */
const char *destinations_directory(const Destinations *destinations);
