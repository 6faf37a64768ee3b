/* A back end adds up here how many seconds each op and each phase took, for --stats. */
#pragma once

#include "ops/op.h"

typedef struct {
    double upload, decode, encode, download;
    double ops[OP_KIND_COUNT];
} Timings;

static inline void timings_add(Timings *sum, const Timings *part)
{
    sum->upload += part->upload;
    sum->decode += part->decode;
    sum->encode += part->encode;
    sum->download += part->download;
    for (int kind = 0; kind < OP_KIND_COUNT; kind++)
        sum->ops[kind] += part->ops[kind];
}
