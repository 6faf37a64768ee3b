#include "codec/png/quick_deflate.h"

#include <endian.h>
#include <libdeflate.h>

#include "codec/png/prefix_code.h"
#include "codec/png/vector.h"
#include "core/byte_order.h"

enum {
    BLOCK_SIZE = 256 << 10, /* each has a code of its own */
    /* The code is fitted to a sample of the block. A prime step keeps out of step with the rows. */
    SAMPLE_SIZE = 1024,
    SAMPLE_STEP = 8191,
    MIN_SAMPLES = 8,
    GROUP_SIZE = 16, /* a run starts only where this many zeros do */
    BLOCK_OVERHEAD = 256,
};

/* From RFC 1950 and RFC 1951. */
enum {
    ZLIB_HEADER = 0x7801,
    ZLIB_HEADER_SIZE = 2,
    ADLER_SIZE = 4,
    DYNAMIC_BLOCK = 2,
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    MIN_MATCH = 3,
    MAX_MATCH = 258,
};

typedef struct {
    uint8_t *out;
    uint64_t bits;
    uint64_t count;
} BitWriter;

/* A repeat of the byte before. */
typedef struct {
    int symbol, extra_count;
    uint32_t extra_bits;
} Match;

/* At most 56 bits may be put between flushes. */
ALWAYS_INLINE void put(BitWriter *writer, uint64_t bits, uint64_t count)
{
    writer->bits |= bits << writer->count;
    writer->count += count;
}

/* Stores eight bytes, and keeps those that are complete. */
ALWAYS_INLINE void flush(BitWriter *writer)
{
    uint64_t bytes = htole64(writer->bits);
    memcpy(writer->out, &bytes, sizeof bytes);
    writer->out += writer->count / 8;
    writer->bits >>= writer->count & 56;
    writer->count %= 8;
}

ALWAYS_INLINE void put_symbol(BitWriter *writer, const PrefixCode *code, int symbol)
{
    put(writer, code->bits[symbol], code->lengths[symbol]);
}

/* Joining four codes before they meet the writer keeps the chain of dependent steps short. */
ALWAYS_INLINE void put_group(BitWriter *writer, const PrefixCode *code, const uint8_t *group)
{
    UNROLLED
    for (int at = 0; at < GROUP_SIZE; at += 4) {
        BitWriter four = {0};
        UNROLLED
        for (int i = 0; i < 4; i++)
            put_symbol(&four, code, group[at + i]);
        put(writer, four.bits, four.count);
        flush(writer);
    }
}

static inline bool is_zero_group(const uint8_t *group)
{
    uint64_t words[2];
    memcpy(words, group, sizeof words);
    return !(words[0] | words[1]);
}

/* The zeros at `at`, in whole groups. */
static inline size_t run_length(const uint8_t *at, const uint8_t *end)
{
    const uint8_t *start = at;
    while (end - at >= GROUP_SIZE && is_zero_group(at))
        at += GROUP_SIZE;
    return (size_t)(at - start);
}

/* Takes the longest match that leaves nothing, or enough for another. */
static inline Match take_match(size_t *left)
{
    size_t length = min_size(*left, MAX_MATCH);
    if (*left > length && *left - length < MIN_MATCH)
        length -= MIN_MATCH;
    *left -= length;
    if (length == MAX_MATCH)
        return (Match){.symbol = SYMBOL_COUNT - 1};
    /* Lengths are coded like floating-point numbers, with three significant bits. */
    uint32_t value = (uint32_t)length - MIN_MATCH;
    int extra = max_int(29 - __builtin_clz(value | 1), 0);
    return (Match){FIRST_LENGTH_SYMBOL + 4 * extra + (int)(value >> extra), extra,
                   value & ((1U << extra) - 1)};
}

static void count_sample(const uint8_t *at, const uint8_t *end, uint32_t counts[2][SYMBOL_COUNT])
{
    while (end - at >= GROUP_SIZE) {
        size_t run = run_length(at, end);
        if (run) {
            counts[0][0]++;
            for (size_t left = run - 1; left;)
                counts[0][take_match(&left).symbol]++;
            at += run;
            continue;
        }
        UNROLLED
        for (int i = 0; i < GROUP_SIZE; i++)
            counts[i % 2][at[i]]++;
        at += GROUP_SIZE;
    }
}

static void fit_code(Bytes block, PrefixCode *code)
{
    uint32_t counts[2][SYMBOL_COUNT] = {0}; /* two, so that equal bytes wait less for each other */
    size_t step = max_size(SAMPLE_SIZE, min_size(SAMPLE_STEP, block.size / MIN_SAMPLES));
    for (size_t at = 0; at < block.size; at += step)
        count_sample(block.data + at, block.data + min_size(at + SAMPLE_SIZE, block.size), counts);
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        counts[0][symbol] += counts[1][symbol];
    prefix_code_build(counts[0], code);
}

/* The code's lengths are themselves coded, here plainly in four bits each. */
static void put_block_header(BitWriter *writer, const PrefixCode *code, bool is_last)
{
    enum { LENGTH_CODES = 19, REPEAT_CODES = 3, DISTANCE_CODES = 2, LENGTH_BITS = 4 };
    put(writer, is_last, 1);
    put(writer, DYNAMIC_BLOCK, 2);
    put(writer, SYMBOL_COUNT - FIRST_LENGTH_SYMBOL, 5);
    put(writer, DISTANCE_CODES - 1, 5);
    put(writer, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++) {
        put(writer, i < REPEAT_CODES ? 0 : LENGTH_BITS, 3);
        flush(writer);
    }
    /* Only distance 1 is used, but some readers insist on a complete code. */
    for (int i = 0; i < SYMBOL_COUNT + DISTANCE_CODES; i++) {
        uint32_t length = i < SYMBOL_COUNT ? code->lengths[i] : 1;
        put(writer, reverse_bits(length, LENGTH_BITS), LENGTH_BITS);
        flush(writer);
    }
}

ALWAYS_INLINE void put_run(BitWriter *writer, const PrefixCode *code, size_t run)
{
    put_symbol(writer, code, 0);
    for (size_t left = run - 1; left;) {
        Match match = take_match(&left);
        put_symbol(writer, code, match.symbol);
        put(writer, match.extra_bits, (uint64_t)match.extra_count + 1); /* and distance 1: a 0 */
        flush(writer);
    }
}

ALWAYS_INLINE BitWriter put_data(BitWriter writer, const PrefixCode *code, Bytes block)
{
    const uint8_t *at = block.data, *end = at + block.size;
    while (end - at >= GROUP_SIZE) {
        size_t run = run_length(at, end);
        if (run)
            put_run(&writer, code, run);
        else
            put_group(&writer, code, at);
        at += run ? run : GROUP_SIZE;
    }
    for (; at < end; at++) {
        put_symbol(&writer, code, *at);
        flush(&writer);
    }
    put_symbol(&writer, code, END_OF_BLOCK);
    flush(&writer);
    return writer;
}

#ifdef __x86_64__
/* The same lines, compiled with shifts that take their count from any register. */
__attribute__((target("bmi2"))) static BitWriter put_data_bmi2(BitWriter writer,
                                                               const PrefixCode *code, Bytes block)
{
    return put_data(writer, code, block);
}
#endif

static BitWriter put_block(BitWriter writer, Bytes block, bool is_last)
{
    PrefixCode code;
    fit_code(block, &code);
    put_block_header(&writer, &code, is_last);
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2"))
        return put_data_bmi2(writer, &code, block);
#endif
    return put_data(writer, &code, block);
}

/* The overhead covers the header, what may follow the block, and the flush's spare bytes. */
static size_t worst_block_size(size_t size)
{
    return size * MAX_CODE_LENGTH / 8 + BLOCK_OVERHEAD;
}

size_t quick_deflate_room(size_t size)
{
    size_t last_block = min_size(size, BLOCK_SIZE);
    return size_add(size - last_block, ZLIB_HEADER_SIZE + worst_block_size(last_block));
}

size_t quick_deflate(Bytes data, uint8_t *out, size_t room)
{
    BitWriter writer = {.out = out + ZLIB_HEADER_SIZE};
    uint32_t adler = 1;
    for (size_t at = 0; at < data.size; at += BLOCK_SIZE) {
        Bytes block = {data.data + at, min_size(BLOCK_SIZE, data.size - at)};
        if ((size_t)(writer.out - out) + worst_block_size(block.size) > room)
            return 0;
        adler = libdeflate_adler32(adler, block.data, block.size);
        writer = put_block(writer, block, at + block.size == data.size);
    }
    uint8_t *end = writer.out + (writer.count > 0);
    store_be16(out, ZLIB_HEADER);
    store_be32(end, adler);
    return (size_t)(end + ADLER_SIZE - out);
}
