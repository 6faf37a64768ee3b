/* Cuts an archive into stretches. It reads headers and small members, and steps over pictures. */
#pragma once

#include "files/key_map.h"
#include "files/tar/reader.h"
#include "sched/archive/stretch.h"

/* A sample is held until all its pictures are done, so it cannot be endless. */
enum { MAX_SAMPLE_MEMBERS = 10000, MAX_SAMPLE_BYTES = 64 << 20 };

typedef struct {
    /* Set by the caller. */
    TarReader reader;
    const char *fields;        /* from --tar, or NULL */
    const ImageFormat *format; /* from -f, or NULL */

    TarMember ahead; /* the first that no stretch has, since it showed where a sample ends */
    KeyMap origins;  /* from pictures' new names to the hashes of their old ones */
    bool has_links, has_symbolic_pictures;
    bool has_twins; /* two members got one name, and neither can fail as a picture does */
    Buffer link;
} Scan;

/* A stretch ends with the sample that reaches any of these. */
typedef struct {
    size_t pictures;
    size_t archive_bytes;
    size_t held_bytes;
} StretchLimits;

bool scan_start(Scan *scan, Error *err);
/* Fills an empty stretch. It stays empty if the reader has ended. */
bool scan_stretch(Scan *scan, StretchLimits limits, Stretch *stretch, Error *err);
void scan_free(Scan *scan);
