/* A resampling has one or two passes. This lays out what each reads and writes, whatever kernels
 * run them. */
#pragma once

#include "jobs.cuh"

/* Sums start here, so that a shift rounds them. */
constexpr int32_t RESAMPLE_HALF = 1 << (RESAMPLE_SHIFT - 1);

constexpr int QUAD = 4; /* neighbouring inputs, from a multiple of four on */

/* Channel c of a quad of pixels. */
template <int CHANNELS>
DEVICE uint32_t channel_of_quad(const uint32_t *words, int c)
{
    if constexpr (CHANNELS == 1)
        return words[0];
    else if (c == 0)
        return __byte_perm(__byte_perm(words[0], words[1], 0x0630), words[2], 0x5210);
    else if (c == 1)
        return __byte_perm(__byte_perm(words[0], words[1], 0x0741), words[2], 0x6210);
    else
        return __byte_perm(__byte_perm(words[0], words[1], 0x0052), words[2], 0x7410);
}

/* An output's weights from `tap` on, with zeros outside its window. */
DEVICE void load_quad_weights(const ResampleAxis &axis, int output, int tap, uint32_t (&quad)[QUAD])
{
    const int32_t *window = &axis.weights[(size_t)output * axis.taps];
#pragma unroll
    for (int k = 0; k < QUAD; k++)
        quad[k] = tap + k >= 0 && tap + k < axis.taps ? __ldg(&window[tap + k]) : 0;
}

struct Pass {
    bool is_down, is_first, is_last;
};

struct PassJob : Job {
    ResampleAxis axis; /* on the card */
    int first_row;     /* is added to each row's number before `in` is read */
};

/* Copies an axis with that many outputs to the card. False: no room. */
bool share_axis(Recorder *recorder, const ResampleAxis &axis, int outputs, ResampleAxis *shared);

/* Gives `job` its part in a pass. A first pass that is not the last takes memory for its output, of
 * `sample_bytes` a sample; a second pass is handed the job of the first. False: no room. */
bool plan_pass(Recorder *recorder, const OpWork &work, Pass pass, int sample_bytes, PassJob *job);

/* Calls record(pass, jobs) for each pass in turn. */
template <class Record>
bool record_passes(Recorder *recorder, const OpWork *works, int count, int sample_bytes,
                   Record record)
{
    const ResampleOp &op = works[0].op->resample;
    int pass_count = op.x.taps && op.y.taps ? 2 : 1;
    bool starts_down = pass_count == 2 ? op.vertical_first : op.y.taps > 0;
    PassJob jobs[LANE_MAX_TASKS];
    for (int number = 0; number < pass_count; number++) {
        Pass pass = {starts_down == (number == 0), number == 0, number == pass_count - 1};
        for (int i = 0; i < count; i++)
            if (!plan_pass(recorder, works[i], pass, sample_bytes, &jobs[i]))
                return false;
        if (!record(pass, jobs))
            return false;
    }
    return true;
}
