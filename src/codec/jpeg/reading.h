/* One pass of libjpeg-turbo over a file: what it is fed, and what its complaints mean. */
#pragma once

#include "codec/jpeg/jpeg_codec.h"
#include "codec/jpeg/library.h"
#include "codec/jpeg/segments.h"

/* All zeros is ready to be opened. */
typedef struct {
    struct jpeg_decompress_struct library;
    JpegTrap trap;
    struct jpeg_source_mgr source;

    const Probe *probe;
    Warnings *warnings;
    bool allow_truncated;
    /* The library's fast path reads a bad Huffman code as zero, without a word. This keeps it to
     * the slow one. */
    bool check_codes;

    SegmentReader segments;
    Bytes unfed;    /* of the latest segment, and its coded data */
    bool ran_out;   /* the library has asked for more than the file holds */
    bool damaged;   /* and let through by `allow_truncated` */
    bool leftovers; /* there was more coded data than the picture took */
    Error harmless; /* whatever the library makes of what follows the picture */
} JpegReading;

/* Abandons any earlier file and reads the header. It enters the library: see library.h. */
void jpeg_reading_open(JpegReading *reading, const Probe *probe, const ReadOptions *options,
                       Warnings *warnings);
/* Once every row is read, notes anything odd on the way to the end marker. It cannot fail. */
void jpeg_reading_find_end(JpegReading *reading);
void jpeg_reading_close(JpegReading *reading);
