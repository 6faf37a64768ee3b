/* One of a deflate block's Huffman codes, as tables in shared memory. */
#pragma once

#include "device.cuh"

constexpr int INFLATE_THREADS = 1024;
constexpr uint32_t LONGEST_CODE = 15;

/* The 32 bits from `position` on. Deflate's go from the lowest of each word up. */
DEVICE uint32_t deflate_bits_at(const uint32_t *stream, uint32_t position)
{
    const uint32_t *word = stream + position / 32;
    return __funnelshift_r(__ldg(word), __ldg(word + 1), position);
}

/* `count` is below 32. */
DEVICE uint32_t low_bits(uint32_t bits, uint32_t count)
{
    return bits & ~(UINT32_MAX << count);
}

enum Meaning : uint32_t {
    MEANS_VALUE, /* a byte, a distance or a code's length */
    MEANS_COPY,  /* the length of a match, or of a run of a code's lengths */
    MEANS_ZEROS, /* a run of symbols that have no code */
    MEANS_END,
    MEANS_DAMAGE,
};

/* A symbol in one word: the bits that it takes with its extra ones (8), those of its code alone
 * (4), its meaning (4), and what its extra bits are added to (16). */
using Entry = uint32_t;

DEVICE Entry make_entry(Meaning meaning, uint32_t base = 0, uint32_t extra_bits = 0)
{
    return extra_bits | meaning << 12 | base << 16;
}

DEVICE Entry with_code_length(Entry entry, uint32_t length)
{
    return entry + (length | length << 8);
}

/* A symbol as it was read: its entry, and the bits that it starts. */
struct CodedSymbol {
    Entry entry;
    uint32_t window;

    __device__ __forceinline__ Meaning meaning() const
    {
        return static_cast<Meaning>(entry >> 12 & 15);
    }

    __device__ __forceinline__ uint32_t base() const
    {
        return entry >> 16;
    }

    __device__ __forceinline__ uint32_t value() const
    {
        return base() + (low_bits(window, entry & 0xff) >> (entry >> 8 & 15));
    }
};

/* A pattern is the next 15 bits, with the first as the highest. The longest codes have the
 * highest patterns, so each of those has an entry of its own, and other patterns share one by their
 * first QUICK_BITS. Of a pattern's two possible indices, the larger is the right one. */
template <uint32_t MOST_SYMBOLS, int QUICK_BITS, int HIGH_PATTERNS>
struct HuffmanTable {
    static constexpr int FIRST_HIGH_PATTERN = (1 << LONGEST_CODE) - HIGH_PATTERNS;
    static constexpr int QUICK_SHIFT = LONGEST_CODE - QUICK_BITS;
    static constexpr int QUICK_ENTRIES = FIRST_HIGH_PATTERN >> QUICK_SHIFT;

    Entry entries[QUICK_ENTRIES + HIGH_PATTERNS]; /* 0 where the code is too long to tell */
    Entry sorted[MOST_SYMBOLS];                   /* in the order of their codes */
    /* For each length: its codes, the first pattern past them, and what leads from one of them to
     * its place in `sorted`. */
    uint32_t counts[LONGEST_CODE + 1], limits[LONGEST_CODE + 1], offsets[LONGEST_CODE + 1];

    /* 0 if the pattern's code has more than `known_bits`. */
    __device__ __forceinline__ Entry search(uint32_t pattern, uint32_t known_bits) const
    {
        uint32_t length = 1;
#pragma unroll
        for (uint32_t step = 8; step > 0; step /= 2)
            length += pattern >= limits[length + step - 1] ? step : 0;
        if (length > known_bits)
            return known_bits == LONGEST_CODE ? make_entry(MEANS_DAMAGE, 0, 1) : 0;
        return sorted[offsets[length] + (pattern >> (LONGEST_CODE - length))];
    }

    /* Moves `position` past the symbol. */
    __device__ __forceinline__ CodedSymbol read(const uint32_t *stream, uint32_t &position) const
    {
        uint32_t window = deflate_bits_at(stream, position);
        auto pattern = static_cast<int>(__brev(window) >> (32 - LONGEST_CODE));
        Entry entry =
            entries[max(pattern >> QUICK_SHIFT, pattern - FIRST_HIGH_PATTERN + QUICK_ENTRIES)];
        if (!entry)
            entry = search(pattern, LONGEST_CODE);
        position += entry & 0xff;
        return {entry, window};
    }

    /* Whether every pattern of bits starts with one code. */
    __device__ __forceinline__ bool is_complete() const
    {
        return limits[LONGEST_CODE] == 1U << LONGEST_CODE;
    }

    /* Whether it has no code, or one of a single bit, as distances may. */
    __device__ __forceinline__ bool is_trivial() const
    {
        return counts[1] <= 1 && limits[LONGEST_CODE] == limits[1];
    }

    __device__ __forceinline__ void find_limits()
    {
        for (uint32_t length = 1, code = 0, place = 0; length <= LONGEST_CODE; length++) {
            offsets[length] = place - code;
            place += counts[length];
            code += counts[length];
            limits[length] = code << (LONGEST_CODE - length);
            code *= 2;
        }
    }

    /* The thread block builds it from the symbols' lengths, with a thread for each symbol. `own` is
     * that symbol's entry, without its code. It waits before it reads, and not at its end. */
    __device__ __forceinline__ void build(const uint8_t *lengths, uint32_t symbols, Entry own)
    {
        static_assert(MOST_SYMBOLS <= INFLATE_THREADS, "each symbol has a thread");
        const uint32_t me = threadIdx.x;
        if (me <= LONGEST_CODE)
            counts[me] = 0;
        __syncthreads();
        uint32_t length = me < symbols ? lengths[me] : 0, rank = 0;
        if (length) {
            atomicAdd(&counts[length], 1);
#pragma unroll 8
            for (uint32_t earlier = 0; earlier < me; earlier++)
                rank += lengths[earlier] == length;
        }
        __syncthreads();
        if (me == 0)
            find_limits();
        __syncthreads();
        if (length) {
            uint32_t first_code = (limits[length] >> (LONGEST_CODE - length)) - counts[length];
            sorted[offsets[length] + first_code + rank] = with_code_length(own, length);
        }
        __syncthreads();
        for (auto index = static_cast<int>(me); index < QUICK_ENTRIES + HIGH_PATTERNS;
             index += INFLATE_THREADS)
            entries[index] = index < QUICK_ENTRIES
                                 ? search(index << QUICK_SHIFT, QUICK_BITS)
                                 : search(index - QUICK_ENTRIES + FIRST_HIGH_PATTERN, LONGEST_CODE);
    }
};
