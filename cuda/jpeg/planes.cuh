/* The decoder's last passes: from blocks to planes of samples, and from planes to RGB. */
#pragma once

#include "codec/jpeg/chroma.h"
#include "jpeg/scan_job.cuh"

constexpr int MAX_PLANES = 3 * LANE_MAX_TASKS;

/* A thread of colour.cu converts this many pixels, so planes and pictures start at a multiple. */
constexpr int COLOUR_RUN = 16;

/* A scan, and where one component's blocks lie in its MCUs. */
struct ComponentScan {
    const ScanJob *scan;
    int first_in_mcu, h_factor, v_factor;
};

struct PlaneOutput {
    int block_side; /* samples that a block gives each way: 8, 4, 2 or 1 */
    Image image;
};

/* A block of a sequential scan is decoded once for this many sizes, if none of them is 1. */
constexpr int MAX_PLANE_OUTPUTS = 3;

/* A part of one component, made of whole blocks at its top left. */
struct PlaneJob {
    ComponentScan head;        /* the scan with its DC differences */
    const ComponentScan *rest; /* its other progressive scans, in the file's order */
    int rest_count;
    int output_count;
    uint32_t first_column, first_row, columns, block_count; /* in blocks */
    PlaneOutput outputs[MAX_PLANE_OUTPUTS];
    struct alignas(2) Slot {
        uint8_t natural_index, quantiser;
    } slots[BLOCK_SIZE]; /* in zigzag order */
};

struct ColourJob {
    Image luma, cb, cr, out;
    Rect rect;        /* of `luma` and `out` in the picture */
    Rect chroma_rect; /* of `cb` and `cr` in their components */
    Upsampling upsampling;
    bool halves_rows;
};

/* False: no room. */
bool idct_record(Recorder *recorder, Staged<PlaneJob> jobs, int count);
bool progressive_idct_record(Recorder *recorder, Staged<PlaneJob> jobs, int count);
bool colour_record(Recorder *recorder, Staged<ColourJob> jobs, int count);
