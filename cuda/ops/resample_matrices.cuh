/* An axis of a resampling as matrices for the tensor cores. A group of neighbouring outputs reads
 * one span of inputs, a step at a time. Each step has a matrix of weights, with zeros outside the
 * outputs' windows. A weight fits 24 bits, so that is three matrices of bytes, of which the top one
 * is signed. */
#pragma once

#include "resample_passes.cuh"
#include "tensor.cuh"

constexpr int WEIGHT_BYTES = 3;

/* Within a group and a step: a word's output, and the first of its four inputs. */
struct WeightPlace {
    int output, input;
};

/* The weights are the left side. A thread loads 16 pixels at once, so a step is two products. */
struct Across {
    static constexpr int GROUP = 16, STEP = 64, ALIGNMENT = 16;
    static constexpr int PRODUCTS = 2;
    using Matrix = LeftFragment[PRODUCTS][WARP];

    DEVICE WeightPlace place_of(int word)
    {
        int product = word / (4 * WARP), thread = word / 4 % WARP;
        return {thread / TEAM * 2 + word % 2, thread % TEAM * 16 + product * 8 + word / 2 % 2 * 4};
    }
};

/* The weights are the right side. */
struct Down {
    static constexpr int GROUP = 8, STEP = 32, ALIGNMENT = 4;
    using Matrix = RightFragment[WARP];

    DEVICE WeightPlace place_of(int word)
    {
        int thread = word / 2;
        return {thread / TEAM, word % 2 * 16 + thread % TEAM * 4};
    }
};

template <class Direction>
struct StepWeights {
    typename Direction::Matrix bytes[WEIGHT_BYTES]; /* the lowest first */
};

struct InputSpan {
    int begin, end;
};

template <class Direction>
PORTABLE InputSpan span_of_group(const ResampleAxis &axis, int outputs, int group)
{
    int first = group * Direction::GROUP, last = min_int(first + Direction::GROUP, outputs) - 1;
    return {axis.first[first] & -Direction::ALIGNMENT, axis.first[last] + axis.taps};
}

/* The most that any group takes. The axis is the host's. */
template <class Direction>
static int count_steps(const ResampleAxis &axis, int outputs)
{
    int longest = 0;
    for (int group = 0; group * Direction::GROUP < outputs; group++) {
        InputSpan span = span_of_group<Direction>(axis, outputs, group);
        longest = max_int(longest, span.end - span.begin);
    }
    return ceil_div(longest, Direction::STEP);
}

template <class Direction>
struct MatrixAxis {
    ResampleAxis axis; /* on the card */
    int outputs, steps;
    StepWeights<Direction> *weights; /* `steps` to a group */

    __host__ __device__ size_t weight_count() const
    {
        return (size_t)ceil_div(outputs, Direction::GROUP) * steps;
    }

    __device__ __forceinline__ InputSpan span(int group) const
    {
        return span_of_group<Direction>(axis, outputs, group);
    }

    /* Does every `stride`th word from `start` on. */
    __device__ __forceinline__ void fill(uint32_t start, uint32_t stride) const
    {
        constexpr int WORDS = sizeof(typename Direction::Matrix) / WORD_BYTES;
        for (uint32_t i = start; i < weight_count() * WORDS; i += stride) {
            int group = (int)(i / WORDS / steps), step = (int)(i / WORDS % steps);
            WeightPlace place = Direction::place_of((int)(i % WORDS));
            int output = min_int(group * Direction::GROUP + place.output, outputs - 1);
            int tap = span(group).begin + step * Direction::STEP + place.input - axis.first[output];
            uint32_t quad[QUAD];
            load_quad_weights(axis, output, tap, quad);
            auto *words = reinterpret_cast<uint32_t *>(&weights[i / WORDS]) + i % WORDS;
#pragma unroll
            for (int byte = 0; byte < WEIGHT_BYTES; byte++)
                words[byte * WORDS] = gather_bytes(quad[0], quad[1], quad[2], quad[3], byte);
        }
    }
};
