#include "planner/axis.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"

/* The first wanted output, counted before any mirroring. */
static int first_wanted(const AxisSpec *spec)
{
    return spec->mirrored ? spec->outputs - spec->skip - spec->keep : spec->skip;
}

/* Pillow finds each position by adding to the last, and the rounding that builds up shows. */
static void place_nearest(const AxisSpec *spec, TapWindow *windows)
{
    double scale = axis_scale(spec);
    double position = spec->from + scale * 0.5;
    for (int i = -first_wanted(spec); i < spec->keep; i++) {
        if (i >= 0)
            windows[i] = (TapWindow){.first = min_int((int)position, spec->inputs - 1), .count = 1};
        position += scale;
    }
}

/* Returns the longest window's length. */
static int place_windows(const AxisSpec *spec, TapWindow *windows)
{
    if (spec->filter == FILTER_NEAREST) {
        place_nearest(spec, windows);
        return 1;
    }
    double scale = axis_scale(spec);
    Kernel kernel = kernel_make(spec->filter, scale);
    int longest = 1;
    for (int i = 0; i < spec->keep; i++) {
        double centre = spec->from + (first_wanted(spec) + i + 0.5) * scale;
        windows[i] = kernel_window(&kernel, centre, spec->inputs);
        longest = max_int(longest, windows[i].count);
    }
    return longest;
}

static void reverse(int32_t *values, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        int32_t value = values[i];
        values[i] = values[count - 1 - i];
        values[count - 1 - i] = value;
    }
}

/* An axis, and its tables while they may still be written. */
typedef struct {
    Axis axis;
    size_t weight_count;
    int32_t values[]; /* each output's first input, then the weights */
} AxisStore;

/* Chooses the inputs that the tables are for, counted before any mirroring. */
static void choose_inputs(Axis *axis, const AxisSpec *spec, const TapWindow *windows)
{
    int start = 0;
    int end = spec->inputs;
    if (spec->trim_step) {
        start = windows[0].first;
        end = windows[spec->keep - 1].first + windows[spec->keep - 1].count;
        if (spec->mirrored)
            end += (spec->inputs - end) % spec->trim_step;
        else
            start -= start % spec->trim_step;
    }
    axis->start = start;
    axis->length = end - start;
}

static void fill_starts(AxisStore *store, const AxisSpec *spec, const TapWindow *windows)
{
    const Axis *axis = &store->axis;
    for (int i = 0; i < spec->keep; i++)
        store->values[i] =
            min_int(windows[i].first - axis->start, axis->length - axis->tables.taps);
}

static bool fill_weights(AxisStore *store, const AxisSpec *spec, const TapWindow *windows,
                         Error *err)
{
    size_t taps = (size_t)store->axis.tables.taps;
    double *scratch = malloc(taps * sizeof *scratch);
    if (!scratch)
        return error_out_of_memory(err);
    int32_t *weights = store->values + spec->keep;
    memset(weights, 0, store->weight_count * sizeof *weights);
    Kernel kernel = kernel_make(spec->filter, axis_scale(spec));
    for (int i = 0; i < spec->keep; i++) {
        int padding = windows[i].first - store->axis.start - store->values[i];
        kernel_weigh(&kernel, windows[i], scratch, weights + (size_t)i * taps + padding);
    }
    store->axis.tables.weights = weights;
    free(scratch);
    return true;
}

static void mirror(AxisStore *store, const AxisSpec *spec)
{
    Axis *axis = &store->axis;
    axis->start = spec->inputs - axis->start - axis->length;
    for (int i = 0; i < spec->keep; i++)
        store->values[i] = axis->length - axis->tables.taps - store->values[i];
    reverse(store->values, (size_t)spec->keep);
    reverse(store->values + spec->keep, store->weight_count);
}

static AxisStore *make_axis(CacheKey key, const AxisSpec *spec, TapWindow *windows, Error *err)
{
    static atomic_uint_least64_t made;
    int taps = place_windows(spec, windows);
    size_t weight_count = spec->filter == FILTER_NEAREST ? 0 : (size_t)spec->keep * (size_t)taps;
    size_t size = sizeof(AxisStore) + ((size_t)spec->keep + weight_count) * sizeof(int32_t);
    AxisStore *store = cache_allocate(key, size, NULL, err);
    if (!store)
        return NULL;
    store->axis = (Axis){.tables = {.taps = taps, .first = store->values, .serial = ++made}};
    store->weight_count = weight_count;
    choose_inputs(&store->axis, spec, windows);
    fill_starts(store, spec, windows);
    if (weight_count && !fill_weights(store, spec, windows, err)) {
        cache_discard(store);
        return NULL;
    }
    if (spec->mirrored)
        mirror(store, spec);
    return store;
}

const Axis *axis_get(Cache *cache, const AxisSpec *spec, Error *err)
{
    CacheKey key = {.owner = filter_names, .data = spec, .size = sizeof *spec};
    const Axis *axis = cache_find(cache, key);
    if (axis)
        return axis;
    TapWindow *windows = allocate_zeroed((size_t)spec->keep * sizeof *windows, err);
    if (!windows)
        return NULL;
    AxisStore *store = make_axis(key, spec, windows, err);
    free(windows);
    return store ? cache_publish(cache, store) : NULL;
}
