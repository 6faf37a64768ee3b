/* Means and standard deviations, of one picture and of all that a run has measured. */
#pragma once

#include <pthread.h>

#include "ops/measure.h"

/* One channel's count of samples, their sum and the sum of their squares. */
typedef struct {
    long double count, samples, squares;
} Moments;

Moments moments_of(const Measures *measures, int channel);
double moments_mean(Moments moments);
double moments_std(Moments moments);

/* As if every picture had the channels of the one with the most: gray counts as red, green and blue
 * alike, and a picture without alpha as opaque. */
typedef struct {
    pthread_mutex_t lock;
    size_t pictures;
    bool has_colour, has_alpha;
    Moments channels[4];
} Totals;

/* Any thread may call it. */
void totals_add(Totals *totals, const Measures *measures);
/* Prints those of the MEASURE_ flags, unless no picture was added. */
void totals_print(const Totals *totals, unsigned asked);
