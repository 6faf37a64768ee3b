/* A survey of a few samples chooses a picture's filter, and says whether the quick coder suits it.
 * Every sum is in integers and none depends on an order, so both back ends reach one verdict. */
#pragma once

#include "codec/png/row_filter.h"
#include "codec/png/runs.h"

/* A sample is a few strips of the filtered rows, joined. A small picture is its own sample. */
enum {
    STRIP_SIZE = 2048,
    SAMPLE_STRIPS = 4,
    SAMPLE_SIZE = SAMPLE_STRIPS * STRIP_SIZE,
};

/* The first few samples tell the most, so further ones stand for more of the data. */
PORTABLE uint32_t sample_count(size_t data_size)
{
    enum { FIRST_SAMPLES = 3, FIRST_SHARE = 512 << 10, LATER_SHARE = 4 << 20 };
    return (uint32_t)(min_size(data_size / FIRST_SHARE + 1, FIRST_SAMPLES) +
                      data_size / LATER_SHARE);
}

PORTABLE int sample_size(size_t data_size)
{
    return (int)min_size(data_size, SAMPLE_SIZE);
}

/* Each strip lies in the middle of an equal share of the data. */
PORTABLE size_t strip_start(size_t data_size, uint32_t sample, int strip)
{
    size_t share = max_size(data_size / sample_count(data_size) / SAMPLE_STRIPS, STRIP_SIZE);
    return ((size_t)sample * SAMPLE_STRIPS + (size_t)strip) * share + (share - STRIP_SIZE) / 2;
}

/* Costs are in 256ths of a bit. */
enum { BIT = 256 };

/* A parabola through the powers of two, which is within 0.01 bits of the logarithm. */
PORTABLE int scaled_log2(uint32_t value)
{
    int whole = highest_bit(value), part = (int)(value * BIT >> whole) - BIT;
    return whole * BIT + part + part * (BIT - part) * 89 / (BIT * BIT);
}

/* For a symbol that makes up `count` of a sample's `total`. No code is shorter than a bit. */
PORTABLE uint32_t symbol_cost(int symbol, uint32_t count, uint32_t total)
{
    if (!count)
        return 0;
    int code = max_int(scaled_log2(total) - scaled_log2(count), BIT);
    return (uint32_t)(code + tail_length_of(symbol) * BIT);
}

/* What a search for repeats would save is judged from each position's first four bytes, and the
 * first position in the sample that has their hash. */
enum { GRAM_SIZE = 4, GRAM_HASH_BITS = 13, MATCH_COST = 18 * BIT };

PORTABLE uint32_t gram_at(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

PORTABLE uint32_t gram_hash(uint32_t gram)
{
    return gram * 0x9e3779b1U >> (32 - GRAM_HASH_BITS);
}

/* A sample with one filter, as the quick coder would see it. */
typedef struct {
    const uint8_t *bytes;
    int size;
    const Mask *runs;
    const uint16_t *costs;  /* of each symbol */
    const uint32_t *firsts; /* for each hash that occurs */
} CostedSample;

/* What greedy matches within one piece would save of the cost of its literals. */
PORTABLE uint32_t search_saving(const CostedSample *sample, int piece)
{
    const uint8_t *bytes = sample->bytes;
    int saving = 0, end = min_int((piece + 1) * PIECE_SIZE, sample->size);
    for (int at = piece * PIECE_SIZE; at + GRAM_SIZE <= end;) {
        uint32_t gram = gram_at(bytes + at);
        int from = (int)sample->firsts[gram_hash(gram)];
        /* One test with one outcome in a photograph, where either half alone is hard to predict. */
        if ((gram_at(bytes + from) ^ gram) | (from == at)) {
            at++;
            continue;
        }
        int cost = 0;
        for (; at < end && bytes[at] == bytes[from]; at++, from++)
            cost +=
                sample->runs[piece] >> (unsigned)at % PIECE_SIZE & 1 ? 0 : sample->costs[bytes[at]];
        saving += max_int(cost - MATCH_COST, 0);
    }
    return (uint32_t)saving;
}

/* Sums over all of a picture's samples. CUDA's atomic addition wants this type. */
typedef unsigned long long SurveySum;

typedef struct {
    SurveySum costs[FILTER_COUNT], symbols[FILTER_COUNT]; /* for the quick coder */
    /* The cost with a search: unfiltered, and with each sample's cheapest filter. */
    SurveySum searched_plain, searched_filtered;
} Survey;

typedef struct {
    RowFilter filter;
    bool is_quick; /* or else trials of libdeflate decide, on the host */
} SurveyVerdict;

PORTABLE RowFilter cheapest_filter(const SurveySum costs[FILTER_COUNT])
{
    int best = FILTER_NONE;
    for (int filter = FILTER_SUB; filter < FILTER_COUNT; filter++)
        if (costs[filter] < costs[best])
            best = filter;
    return (RowFilter)best;
}

/* The quick coder takes what is plainly a photograph, and bilevel pictures without a pattern. So
 * short a search cannot clear drawings, which have few symbols, nor gradients, whose symbols are
 * cheap: their repeats lie far apart, or pay only when long. */
PORTABLE SurveyVerdict survey_verdict(const Survey *survey, size_t data_size, bool is_bilevel)
{
    enum { PHOTO_SAVING = 5, BILEVEL_SAVING = 20 }; /* the most that a search saves, in percent */
    enum { MOST_BYTES_FOR_SYMBOL = 3, LEAST_SYMBOL_COST = 2 * BIT };
    RowFilter filter = cheapest_filter(survey->costs);
    SurveySum cost = survey->costs[filter], symbols = survey->symbols[filter];
    SurveySum sampled = (SurveySum)sample_count(data_size) * (SurveySum)sample_size(data_size);
    SurveySum least = cost - cost * (is_bilevel ? BILEVEL_SAVING : PHOTO_SAVING) / 100;
    bool has_few_repeats = survey->searched_plain >= least && survey->searched_filtered >= least;
    bool is_noisy =
        symbols * MOST_BYTES_FOR_SYMBOL >= sampled && cost >= symbols * LEAST_SYMBOL_COST;
    SurveyVerdict verdict = {filter, has_few_repeats && (is_bilevel || is_noisy)};
    return verdict;
}
