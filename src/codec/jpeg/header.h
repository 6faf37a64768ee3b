/* A JPEG's segments up to its first scan. */
#pragma once

#include "codec/jpeg/dct.h"
#include "codec/jpeg/jpeg_codec.h"
#include "codec/jpeg/segments.h"

enum { MAX_COMPONENTS_READ = 4, TABLE_SLOTS = 4 };

typedef struct {
    int id, h_factor, v_factor, quantiser_slot;
} Component;

typedef struct {
    int width, height;
    bool progressive, arithmetic;
    int component_count; /* 0 until the frame header is read */
    Component components[MAX_COMPONENTS_READ];

    const uint8_t *quantisers[TABLE_SLOTS]; /* NULL unless they have 8 bits */
    HuffmanSpec dc[TABLE_SLOTS], ac[TABLE_SLOTS];
    int restart_interval;
    bool irregular; /* libjpeg-turbo has to judge the tables */

    bool has_jfif, has_adobe, has_profile, has_split_exif;
    int adobe_transform;
    Bytes exif;
    size_t metadata_size;

    JpegSegment first_scan;
} JpegHeader;

/* Leaves the reader at the first scan's coded data. */
bool jpeg_parse_header(SegmentReader *reader, JpegHeader *header, Error *err);
/* Takes in a DQT, DHT or DRI segment. False for any other, or if libjpeg-turbo might object. */
bool jpeg_parse_table(JpegHeader *header, const JpegSegment *segment);

typedef struct {
    int component_count;
    struct {
        int id, dc_slot, ac_slot;
    } components[MAX_COMPONENTS_READ];
    int first, last;       /* the coefficients that it codes, in zigzag order */
    int high_bit, low_bit; /* of successive approximation */
} ScanHeader;

bool jpeg_parse_scan_header(Bytes payload, ScanHeader *scan);
