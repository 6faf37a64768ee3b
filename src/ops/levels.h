/* The levels op makes its table from a histogram with these functions, on both back ends. A
 * histogram has 256 counts, which total less than 2^42. */
#pragma once

#include "ops/op.h"
#include "ops/rounding.h"

/* The levels that become black and white. */
typedef struct {
    int low, high;
} StretchRange;

/* Where the cut leaves less than two levels, the range is the whole, and nothing changes. */
PORTABLE StretchRange stretch_range(const uint64_t *histogram, uint32_t cut_per_million)
{
    uint64_t total = 0;
    for (int level = 0; level < 256; level++)
        total += histogram[level];
    uint64_t cut = total * cut_per_million / 1000000;

    StretchRange range = {0, 255};
    for (uint64_t seen = histogram[0]; seen <= cut && range.low < 255;)
        seen += histogram[++range.low];
    for (uint64_t seen = histogram[255]; seen <= cut && range.high > 0;)
        seen += histogram[--range.high];
    StretchRange whole = {0, 255};
    return range.low < range.high ? range : whole;
}

PORTABLE uint8_t stretch_level(StretchRange range, int level)
{
    uint32_t above_low = (uint32_t)(clamp_int(level, range.low, range.high) - range.low);
    return (uint8_t)round_divide(255 * above_low, (uint32_t)(range.high - range.low));
}

/* Comparing two of Otsu's scores exactly takes up to 262 bits. */
enum { WIDE_LIMBS = 9 };

typedef struct {
    uint32_t limbs[WIDE_LIMBS]; /* least significant first */
} Wide;

PORTABLE Wide wide_from(uint64_t value)
{
    Wide wide = {{(uint32_t)value, (uint32_t)(value >> 32)}};
    return wide;
}

PORTABLE Wide wide_multiply(Wide a, Wide b)
{
    Wide product = wide_from(0);
    for (int i = 0; i < WIDE_LIMBS; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < WIDE_LIMBS; j++) {
            carry += (uint64_t)a.limbs[i] * b.limbs[j] + product.limbs[i + j];
            product.limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    return product;
}

PORTABLE Wide wide_subtract(Wide a, Wide b)
{
    uint64_t borrow = 0;
    for (int i = 0; i < WIDE_LIMBS; i++) {
        uint64_t difference = (uint64_t)a.limbs[i] - b.limbs[i] - borrow;
        a.limbs[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
    return a;
}

PORTABLE bool wide_greater(Wide a, Wide b)
{
    return wide_subtract(b, a).limbs[WIDE_LIMBS - 1] >> 31;
}

/* Some samples: how many, and what their levels add up to. */
typedef struct {
    uint64_t count, sum;
} Population;

/* The variance between the two classes, as a fraction. */
typedef struct {
    Wide numerator, denominator;
} OtsuScore;

/* `dark` is the part of `all` at or below a level. It scores 0 if either class is empty. */
PORTABLE OtsuScore otsu_score(Population dark, Population all)
{
    OtsuScore score = {wide_from(0), wide_from(1)};
    if (dark.count == 0 || dark.count == all.count)
        return score;
    Wide gap = wide_subtract(wide_multiply(wide_from(all.sum), wide_from(dark.count)),
                             wide_multiply(wide_from(dark.sum), wide_from(all.count)));
    score.numerator = wide_multiply(gap, gap);
    score.denominator = wide_multiply(wide_from(dark.count), wide_from(all.count - dark.count));
    return score;
}

PORTABLE bool otsu_beats(const OtsuScore *a, const OtsuScore *b)
{
    return wide_greater(wide_multiply(a->numerator, b->denominator),
                        wide_multiply(b->numerator, a->denominator));
}

/* The lowest level with the best score. Samples above it become 255, and the others 0. */
PORTABLE int otsu_threshold(const uint64_t *histogram)
{
    Population all = {0, 0};
    for (int level = 0; level < 256; level++) {
        all.count += histogram[level];
        all.sum += histogram[level] * (uint64_t)level;
    }
    Population dark = {0, 0};
    OtsuScore best = otsu_score(dark, all);
    int threshold = 0;
    for (int level = 0; level < 256; level++) {
        if (histogram[level] == 0)
            continue;
        dark.count += histogram[level];
        dark.sum += histogram[level] * (uint64_t)level;
        OtsuScore score = otsu_score(dark, all);
        if (otsu_beats(&score, &best)) {
            best = score;
            threshold = level;
        }
    }
    return threshold;
}
