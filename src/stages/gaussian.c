#include "stages/gaussian.h"

#include <math.h>

#include "ops/filters.h"

enum { TAP_SUM = 1 << TAP_SHIFT, MAX_RADIUS = MAX_FILTER_SIZE / 2, FIXED_RADIUS = 4 };

/* OpenCV's fixed taps for small sizes without a sigma: by radius, then by distance from the centre.
 */
static const int fixed_taps[FIXED_RADIUS + 1][FIXED_RADIUS + 1] = {
    {256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4},
};

int gaussian_size(double sigma)
{
    return (int)rint(6 * sigma + 1) | 1;
}

/* Each tap's rounding error is carried inwards, and the centre takes what is left. */
static void round_curve(int radius, double sigma, int *taps)
{
    double curve[MAX_RADIUS + 1];
    double sum = 0;
    for (int j = radius; j > 0; j--) {
        curve[j] = exp(j * j * (-0.5 / (sigma * sigma)));
        sum += curve[j];
    }
    double unit = 1 / (2 * sum + 1);
    double carry = 0;
    taps[0] = TAP_SUM;
    for (int j = radius; j > 0; j--) {
        double exact = curve[j] * unit * TAP_SUM + carry;
        taps[j] = (int)rint(exact);
        carry = exact - taps[j];
        taps[0] -= 2 * taps[j];
    }
}

void gaussian_taps(SeparableOp *filter, int size, double sigma)
{
    int radius = size / 2;
    int rounded[MAX_RADIUS + 1] = {0};
    const int *taps = rounded;
    if (sigma == 0 && radius <= FIXED_RADIUS)
        taps = fixed_taps[radius];
    else
        round_curve(radius, sigma > 0 ? sigma : 0.15 * size + 0.35, rounded);
    while (radius > 0 && taps[radius] == 0)
        radius--;
    filter->size = 2 * radius + 1;
    for (int j = 0; j <= radius; j++)
        filter->taps[radius - j] = filter->taps[radius + j] = (uint16_t)taps[j];
}
