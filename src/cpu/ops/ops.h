/* This declares the ops in plain C, which is their specification, and the helpers that they
 * share. */
#pragma once

#include "cpu/pass.h"

/* An op's describer completes a pass that has its op, index, instruction set and the op's shapes.
 */
#define OP(kind, name, describe, record, traits) void describe(Pass *pass);
#include "ops/list.inc"
#undef OP

/* The table that an OP_TABLE or OP_LEVELS looks every colour up in. */
static inline const uint8_t *pass_levels(const Pass *pass)
{
    return pass->op->kind == OP_LEVELS ? pass->table : pass->op->table.levels[0];
}

/* How many samples lie before pixel x, which may be negative. */
static inline ptrdiff_t pixel_offset(int x, int channels)
{
    return (ptrdiff_t)x * channels;
}

/* The part of 0..limit that something of this length covers when it starts at `start`. */
static inline Span overlap(int start, int length, int limit)
{
    return (Span){clamp_int(start, 0, limit), clamp_int(start + length, 0, limit)};
}

/* Calls an ALWAYS_INLINE function with the channel count as a constant first argument, so that
 * its loops over channels unroll and those over pixels vectorise. */
#define WITH_CHANNELS(channels, function, ...)                                                     \
    ((channels) == 1   ? function(1, __VA_ARGS__)                                                  \
     : (channels) == 2 ? function(2, __VA_ARGS__)                                                  \
     : (channels) == 3 ? function(3, __VA_ARGS__)                                                  \
                       : function(4, __VA_ARGS__))

/* Marks a function that only calls a plain one, which is thereby compiled again for AVX2. That is
 * all the twin an op needs where the compiler vectorises it well. */
#ifdef __x86_64__
#define RECOMPILED_FOR_AVX2 __attribute__((target("avx2"), flatten))
#else
#define RECOMPILED_FOR_AVX2
#endif
