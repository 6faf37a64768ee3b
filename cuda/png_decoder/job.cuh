/* What the PNG decoder's passes know of one picture. */
#pragma once

#include "codec/png/png_stream.h"
#include "codec/png/row_filter.h"
#include "decode_work.cuh"
#include "device.cuh"

/* A block's header that starts at the stream's end is read for fewer bytes than this. */
constexpr size_t STREAM_SLACK = 1024;

struct InflateJob {
    Shape shape;
    uint32_t *stream;
    uint32_t stream_size;
    uint8_t *filtered;
    uint32_t filtered_size;
    Image out; /* the picture's top left */
    uint32_t *declined;

    /* From join.cu: one for each chunk, which is 0 if its checksum is right. */
    uint32_t *crc_errors;
    uint32_t chunk_count;
};

struct InflateParams {
    const InflateJob *jobs;
};

/* The passes, in their order. False: no room. */
bool png_join_record(Recorder *recorder, const DecodeWork *works, InflateJob *jobs, int count);
bool png_inflate_record(Recorder *recorder, InflateParams params, uint32_t count);
bool png_unfilter_record(Recorder *recorder, InflateParams params, uint32_t count);
