/* Lists every scan of a batch's pictures as a ScanJob, sorted by kind and then by round. */
#pragma once

#include "decode_work.cuh"
#include "jpeg/planes.cuh"

/* A scan's rank is its kind, plus its round less 1 for an AC refinement. */
constexpr int SCAN_RANKS = SCAN_AC_REFINEMENT + MAX_PROGRESSIVE_SCANS;

struct ScanList {
    const DecodeWork *works;
    int work_count;
    ScanJobs all;
    int rank_starts[SCAN_RANKS + 1];
    uint16_t places[LANE_MAX_TASKS][MAX_PROGRESSIVE_SCANS]; /* of each picture's scans in `all` */
};

/* Also records the building of their tables. False: no room. */
bool scans_list(Recorder *recorder, const DecodeWork *works, int count, ScanList *list);

ScanJobs scans_of_kinds(const ScanList &list, ScanKind first, ScanKind last);
/* The AC refinements of a round, from 1 on. */
ScanJobs scans_of_round(const ScanList &list, int round);

/* Gives the scans that hold a picture's component, in the file's order, and returns how many. */
int scans_of_component(const ScanList &list, int picture, int component, ComponentScan *found);

/* Roughly the device memory that the passes over a file's scans take. */
size_t scans_footprint(const JpegScan *file);
