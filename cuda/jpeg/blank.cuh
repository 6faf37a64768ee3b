/* A blank area repeats one short cycle of bits, in which a decoder that guessed wrong can stay
 * wrong for ever. Settling it one subsequence a round would be serial. But a decoder that is on the
 * cycle stays on it while the bits repeat, so its state far ahead is a matter of arithmetic. */
#pragma once

#include "jpeg/skim.cuh"

/* Whether subsequence `index`, and the symbol that leaves it, repeat what lies a cycle earlier. */
DEVICE bool repeats_cycle(const ScanJob &job, uint32_t index)
{
    uint32_t from = index * SUBSEQUENCE_BITS, to = from + SUBSEQUENCE_BITS + 32;
    if (!job.blank.length || index == 0 || to > job.bit_count)
        return false;
    for (uint32_t at = from; at < to; at += 32)
        if (bits_at(job.stream, at) != bits_at(job.stream, at - job.blank.length))
            return false;
    return job.interval_ends[interval_reaching(job, from)] >= to;
}

/* The state on entering a subsequence that begins `phase` bits into the cycle. */
DEVICE State state_at_phase(const BlankCycle &cycle, uint32_t phase)
{
    uint32_t symbol = 0;
    while (cycle.symbol_starts[symbol] < phase)
        symbol++;
    uint32_t overshoot = cycle.symbol_starts[symbol] - phase;
    if (cycle.symbol_starts[symbol] == cycle.length)
        symbol = 0;
    else if (cycle.symbol_starts[symbol + 1] == cycle.symbol_starts[symbol])
        symbol++;
    return {overshoot, symbol % 2, symbol / 2};
}

DEVICE uint32_t place_in_cycle(const BlankCycle &cycle, State state)
{
    return cycle.symbol_starts[2 * state.block + state.zigzag];
}

/* Whether a decoder that enters the repeating subsequence `index` in `state` reads blank blocks. */
DEVICE bool is_on_cycle(const ScanJob &job, uint32_t index, State state)
{
    if (state.zigzag > 1)
        return false;
    uint32_t position = index * SUBSEQUENCE_BITS + state.overshoot;
    uint32_t place = place_in_cycle(job.blank, state);
    for (uint32_t ahead = 0; ahead < BlankCycle::MAX_LENGTH; ahead += 32)
        if (bits_at(job.stream, position + ahead) != bits_at(job.blank.stream, place + ahead))
            return false;
    return true;
}

/* Where a decoder on the cycle is after `count` more repeating subsequences, 1 or more. */
DEVICE State follow_cycle(const BlankCycle &cycle, State state, uint32_t count)
{
    uint32_t distance = count * SUBSEQUENCE_BITS - state.overshoot;
    return state_at_phase(cycle, (place_in_cycle(cycle, state) + distance) % cycle.length);
}

/* A guess at the entry to the repeating subsequence `index`. The bits may fit several. */
DEVICE State guess_on_cycle(const ScanJob &job, uint32_t index)
{
    for (uint32_t phase = 0; phase < job.blank.length; phase++) {
        State state = state_at_phase(job.blank, phase);
        if (is_on_cycle(job, index, state))
            return state;
    }
    return {};
}
