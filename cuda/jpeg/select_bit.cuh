/* Finds a set bit of a 64-bit mask by its rank: the byte from running counts, and the bit from a
 * table. */
#pragma once

#include "device.cuh"

/* For each byte, the places of its set bits, four bits to each. */
struct PlacesInBytes {
    uint32_t of[256];
};

constexpr PlacesInBytes list_places_in_bytes()
{
    PlacesInBytes places = {};
    for (uint32_t byte = 0; byte < 256; byte++)
        for (uint32_t place = 8; place-- > 0;)
            if (byte >> place & 1)
                places.of[byte] = places.of[byte] << 4 | place;
    return places;
}

static __device__ const PlacesInBytes PLACES_IN_BYTES = list_places_in_bytes();

class BitSelector {
    static constexpr uint32_t ONES = 0x01010101, TOPS = 0x80808080;
    uint32_t low, high;
    uint32_t before_low, before_high; /* for each byte, the set bits below it */

    DEVICE uint32_t count_below_bytes(uint32_t word)
    {
        return __popc(word << 24) << 8 | __popc(word << 16) << 16 | __popc(word << 8) << 24;
    }

  public:
    __device__ __forceinline__ explicit BitSelector(uint64_t mask)
        : low(static_cast<uint32_t>(mask)), high(static_cast<uint32_t>(mask >> 32))
    {
        before_low = count_below_bytes(low);
        before_high = count_below_bytes(high) + __popc(low) * ONES;
    }

    /* The place of the set bit that has `rank` others below it. */
    __device__ __forceinline__ uint32_t select(uint32_t rank) const
    {
        uint32_t ranks = rank * ONES + TOPS;
        uint32_t index =
            __popc(((ranks - before_low) & TOPS) | ((ranks - before_high) & TOPS) >> 1) - 1;
        uint32_t byte = __byte_perm(low, high, index) & 0xff;
        uint32_t in_byte = rank - __byte_perm(before_low, before_high, index);
        return 8 * index + (__funnelshift_r(__ldg(&PLACES_IN_BYTES.of[byte]), 0, 4 * in_byte) & 7);
    }
};
