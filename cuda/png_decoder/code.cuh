/* One of a deflate block's Huffman codes, as tables in shared memory. */
#pragma once

#include "png_decoder/bits.cuh"

constexpr int INFLATE_THREADS = 512;
constexpr uint32_t LONGEST_CODE = 15;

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

struct Decoded {
    Meaning meaning;
    uint32_t value;
};

template <uint32_t MOST_SYMBOLS, uint32_t QUICK_BITS>
struct HuffmanTable {
    Entry quick[1 << QUICK_BITS]; /* 0 where the code is longer */
    Entry sorted[MOST_SYMBOLS];   /* in the order of their codes */
    /* For each length: its codes, the first pattern of 15 bits past them, and what leads from one
     * of them to its place in `sorted`. */
    uint32_t counts[LONGEST_CODE + 1], limits[LONGEST_CODE + 1], offsets[LONGEST_CODE + 1];

    /* 0 if the code in `window` has more than `longest` bits. */
    __device__ __forceinline__ Entry search(uint32_t window, uint32_t length,
                                            uint32_t longest) const
    {
        uint32_t pattern = __brev(window) >> (32 - LONGEST_CODE);
#pragma unroll 1
        for (; length <= longest; length++)
            if (pattern < limits[length])
                return sorted[offsets[length] + (pattern >> (LONGEST_CODE - length))];
        return longest == LONGEST_CODE ? make_entry(MEANS_DAMAGE, 0, 1) : 0;
    }

    __device__ __forceinline__ Decoded read(DeflateReader &reader) const
    {
        uint32_t window = reader.peek();
        Entry entry = quick[low_bits(window, QUICK_BITS)];
        if (!entry)
            entry = search(window, QUICK_BITS + 1, LONGEST_CODE);
        reader.skip(entry & 0xff);
        uint32_t extra = low_bits(window, entry & 0xff) >> (entry >> 8 & 15);
        return {static_cast<Meaning>(entry >> 12 & 15), (entry >> 16) + extra};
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
        for (uint32_t window = me; window < 1 << QUICK_BITS; window += INFLATE_THREADS)
            quick[window] = search(window, 1, QUICK_BITS);
    }
};
