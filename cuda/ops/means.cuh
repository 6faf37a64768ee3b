/* The filters that average add pixels to their sums, and turn sums into pixels, with these
 * functions. They weigh colour by alpha. */
#pragma once

#include "ops/filters.h"
#include "pixels.cuh"

template <int CHANNELS>
struct Sums {
    uint32_t of[CHANNELS];
};

/* Colour times alpha, then alpha; or with no alpha just the colour. */
template <int CHANNELS>
DEVICE Sums<CHANNELS> weigh_by_alpha(uint32_t pixel)
{
    Sums<CHANNELS> sums;
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        bool weighed = has_alpha(CHANNELS) && c < CHANNELS - 1;
        sums.of[c] = byte_of(pixel, c) * (weighed ? byte_of(pixel, CHANNELS - 1) : 1);
    }
    return sums;
}

/* `mean(sum)` divides by the total weight, and rounds. */
template <int CHANNELS, class Mean>
DEVICE uint32_t averaged_pixel(const Sums<CHANNELS> &sums, Mean mean)
{
    uint32_t alpha_sum = sums.of[CHANNELS - 1];
    uint8_t bytes[WORD_BYTES] = {};
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        bool weighed = has_alpha(CHANNELS) && c < CHANNELS - 1;
        bytes[c] = weighed ? averaged_colour(sums.of[c], alpha_sum, mean(alpha_sum))
                           : (uint8_t)mean(sums.of[c]);
    }
    return pack_word(bytes);
}

/* Replaces each colour of `centre` by compare(colour, its surround). Alpha stays. */
template <int CHANNELS, class Mean, class Compare>
DEVICE uint32_t compared_pixel(uint32_t centre, const Sums<CHANNELS> &sums, Mean mean,
                               Compare compare)
{
    uint32_t alpha_sum = sums.of[CHANNELS - 1];
    uint8_t bytes[WORD_BYTES];
    unpack_word(centre, bytes);
#pragma unroll
    for (int c = 0; c < colour_count(CHANNELS); c++) {
        if constexpr (CHANNELS % 2 == 0) {
            uint8_t surround = averaged_surround(sums.of[c], alpha_sum, mean(alpha_sum), bytes[c]);
            bytes[c] = bytes[CHANNELS - 1] ? compare(bytes[c], surround) : 0;
        } else {
            bytes[c] = compare(bytes[c], (uint8_t)mean(sums.of[c]));
        }
    }
    return pack_word(bytes);
}
