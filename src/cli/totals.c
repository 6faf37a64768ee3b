#include "cli/totals.h"

#include <math.h>

#include "cli/console.h"
#include "core/text.h"

enum { ALPHA = 3, OPAQUE = 255, LINE_SIZE = 256 };

Moments moments_of(const Measures *measures, int channel)
{
    return (Moments){shape_pixels(measures->shape), measures->sums.samples[channel],
                     measures->sums.squares[channel]};
}

double moments_mean(Moments moments)
{
    return (double)(moments.samples / moments.count);
}

double moments_std(Moments moments)
{
    long double mean = moments.samples / moments.count;
    return sqrt(fmax((double)(moments.squares / moments.count - mean * mean), 0));
}

static Moments moments_in_rgba(const Measures *measures, int channel)
{
    int channels = measures->shape.channels;
    long double count = shape_pixels(measures->shape);
    if (channel != ALPHA)
        return moments_of(measures, channel % colour_count(channels));
    return has_alpha(channels) ? moments_of(measures, channels - 1)
                               : (Moments){count, count * OPAQUE, count * OPAQUE * OPAQUE};
}

void totals_add(Totals *totals, const Measures *measures)
{
    pthread_mutex_lock(&totals->lock);
    totals->pictures++;
    totals->has_colour |= colour_count(measures->shape.channels) > 1;
    totals->has_alpha |= has_alpha(measures->shape.channels);
    for (int c = 0; c <= ALPHA; c++) {
        Moments more = moments_in_rgba(measures, c), *total = &totals->channels[c];
        *total = (Moments){total->count + more.count, total->samples + more.samples,
                           total->squares + more.squares};
    }
    pthread_mutex_unlock(&totals->lock);
}

static void append_list(char line[LINE_SIZE], const char *name, const Totals *totals,
                        double (*measure)(Moments))
{
    text_append(line, LINE_SIZE, "%s%s [", *line ? ", " : "", name);
    for (int c = 0; c <= ALPHA; c++)
        if (c == 0 || (c == ALPHA ? totals->has_alpha : totals->has_colour))
            text_append(line, LINE_SIZE, "%s%.4f", c ? ", " : "", measure(totals->channels[c]));
    text_append(line, LINE_SIZE, "]");
}

void totals_print(const Totals *totals, unsigned asked)
{
    if (totals->pictures == 0)
        return;
    char line[LINE_SIZE] = "";
    if (asked & MEASURE_MEAN)
        append_list(line, "mean", totals, moments_mean);
    if (asked & MEASURE_STD)
        append_list(line, "std", totals, moments_std);
    console_message("%s over all pixels of %zu picture%s", line, totals->pictures,
                    totals->pictures == 1 ? "" : "s");
}
