/* Decides which files our decoders may try. Whatever libjpeg-turbo would refuse or warn of stays
 * with it, so that neither verdict nor warnings depend on who decodes. */
#pragma once

#include "codec/jpeg/header.h"

/* Fills `scan` if the file is a sequential one of the kind that jpeg_scan.h describes. */
bool jpeg_describe_scan(const JpegHeader *header, const ScanHeader *first, Bytes data,
                        JpegScan *scan);

/* How far the scans have got with one coefficient. */
typedef struct {
    bool is_begun;
    uint8_t low_bit, round;
} CoefficientState;

/* Describes a progressive file, which it is shown one segment at a time from its first scan on. */
typedef struct {
    JpegHeader header; /* with the tables that are in force */
    JpegScan *scan;
    bool is_regular;
    const uint8_t *next; /* where the next segment has to start */
    CoefficientState coefficients[3][BLOCK_SIZE];
} Progression;

void progression_start(Progression *progression, const JpegHeader *header, Bytes data,
                       JpegScan *scan);
/* `coded_size` bytes lie between a scan's header and the next marker. */
void progression_add(Progression *progression, const JpegSegment *segment, size_t coded_size);
/* Whether the scan is filled in. `end` is the first segment that was not added. */
bool progression_finish(const Progression *progression, const JpegSegment *end);
