/* The order of the floating-point steps here is Pillow's, and decides the weights' last bit. */
#include "planner/weights.h"

#include <math.h>

#include "ops/op.h"

const char *const filter_names[] = {"lanczos", "bicubic", "bilinear", "box", "nearest", NULL};

static double box(double x)
{
    return x > -0.5 && x <= 0.5 ? 1 : 0;
}

static double triangle(double x)
{
    double t = fabs(x);
    return t < 1 ? 1 - t : 0;
}

static double cubic(double x)
{
    double t = fabs(x);
    if (t < 1)
        return (1.5 * t - 2.5) * t * t + 1;
    return t < 2 ? (((t - 5) * t + 8) * t - 4) * -0.5 : 0;
}

static double sinc(double x)
{
    return x == 0 ? 1 : sin(x * M_PI) / (x * M_PI);
}

static double lanczos(double x)
{
    return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
}

static const struct {
    double (*at)(double x);
    double support;
} curves[] = {
    [FILTER_LANCZOS] = {lanczos, 3},
    [FILTER_BICUBIC] = {cubic, 2},
    [FILTER_BILINEAR] = {triangle, 1},
    [FILTER_BOX] = {box, 0.5},
};

Kernel kernel_make(Filter filter, double scale)
{
    double widening = fmax(scale, 1);
    double step = 1 / widening;
    return (Kernel){.filter = filter,
                    .radius = curves[filter].support * widening,
                    .step = step,
                    .turn_sin = sin(step * M_PI / 3),
                    .turn_cos = cos(step * M_PI / 3)};
}

TapWindow kernel_window(const Kernel *kernel, double centre, int input_count)
{
    int first = clamp_int((int)(centre - kernel->radius + 0.5), 0, input_count - 1);
    int end = clamp_int((int)(centre + kernel->radius + 0.5), first + 1, input_count);
    return (TapWindow){.centre = centre, .first = first, .count = end - first};
}

static double position(const Kernel *kernel, TapWindow window, int tap)
{
    return (window.first + tap - window.centre + 0.5) * kernel->step;
}

static void sample_curve(const Kernel *kernel, TapWindow window, double *samples)
{
    for (int i = 0; i < window.count; i++)
        samples[i] = curves[kernel->filter].at(position(kernel, window, i));
}

/* Lanczos to about twelve digits without two sines a tap, which would be most of what a new shape
 * costs to plan: the smaller angle advances by rotation, and the larger is three times it. */
static void estimate_lanczos(const Kernel *kernel, TapWindow window, double *samples)
{
    const double near_zero = 0.01; /* dividing by less would magnify the error */
    double angle = position(kernel, window, 0) * M_PI / 3;
    double sine = sin(angle);
    double cosine = cos(angle);
    for (int i = 0; i < window.count; i++) {
        double x = position(kernel, window, i);
        if (fabs(x) < near_zero || fabs(x) >= 3)
            samples[i] = lanczos(x);
        else
            samples[i] = sine * sine * (3 - 4 * sine * sine) * (3 / (M_PI * M_PI)) / (x * x);
        double next_sine = sine * kernel->turn_cos + cosine * kernel->turn_sin;
        cosine = cosine * kernel->turn_cos - sine * kernel->turn_sin;
        sine = next_sine;
    }
}

/* Returns whether every weight was so far from a tie that its estimate rounds as the exact value
 * does. */
static bool round_weights(const double *samples, int count, int32_t *weights)
{
    const double safe_error = 0.4999; /* leaves 500 times the estimate's error */
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += samples[i];
    if (sum == 0)
        sum = 1;
    bool certain = true;
    for (int i = 0; i < count; i++) {
        double weight = samples[i] / sum * (1 << RESAMPLE_SHIFT);
        weights[i] = (int32_t)(weight + copysign(0.5, weight));
        certain &= fabs(weight - weights[i]) < safe_error;
    }
    return certain;
}

void kernel_weigh(const Kernel *kernel, TapWindow window, double *scratch, int32_t *weights)
{
    if (kernel->filter == FILTER_LANCZOS) {
        estimate_lanczos(kernel, window, scratch);
        if (round_weights(scratch, window.count, weights))
            return;
    }
    sample_curve(kernel, window, scratch);
    round_weights(scratch, window.count, weights);
}
