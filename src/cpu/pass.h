/* An op runs as one or more passes. A pass computes any band of its output rows from the input
 * rows within its reach and keeps nothing between bands, so neither the size of the bands, nor
 * their order, nor the thread that takes one can change a byte. */
#pragma once

#include "ops/op.h"

/* The instruction sets that ops are written for. All give the same bytes. */
typedef enum { CPU_PLAIN, CPU_AVX2 } CpuIsa;

/* Rows, or columns, from `first` up to but not including `end`. */
typedef struct {
    int first, end;
} Span;

static inline int span_length(Span span)
{
    return span.end - span.first;
}

static inline bool span_holds(Span span, int index)
{
    return index >= span.first && index < span.end;
}

/* The rows of a picture that are at hand, stored in bands of 2^shift. */
typedef struct {
    uint8_t *const *bands;
    int shift;
    size_t stride;
} Window;

static inline const uint8_t *window_row(const Window *window, int y)
{
    size_t within = (size_t)y & (((size_t)1 << window->shift) - 1);
    return window->bands[y >> window->shift] + within * window->stride;
}

/* The whole of `image`, which must outlive the window. */
static inline Window window_over(const Image *image)
{
    enum { ONE_BAND = 30 };
    return (Window){.bands = &image->pixels, .shift = ONE_BAND, .stride = image->stride};
}

/* One piece of a pass's work. */
typedef struct {
    Window in;
    Span rows;
    Image out;     /* holds just those rows */
    void *scratch; /* the pass's scratch_bytes, aligned and uninitialised */
} Band;

static inline uint8_t *band_row(const Band *band, int y)
{
    return image_row(&band->out, y - band->rows.first);
}

typedef struct Pass Pass;
typedef void PassFunction(const Pass *pass, const Band *band);

struct Pass {
    const Op *op;
    int index, count; /* it is number `index` of the op's `count` passes */
    CpuIsa isa;
    Shape in, out; /* between an op's passes, `channels` counts a pixel's bytes */

    PassFunction *run;
    const struct Averager *averager; /* the instruction set's, for any pass that takes means */
    size_t scratch_bytes;
    int min_rows;    /* shorter bands would waste time */
    double cost;     /* rough nanoseconds for an output byte */
    double row_cost; /* and for each row, whatever its width */

    /* An output row reads the input rows within `halo` of it, unless one of the next two says
     * otherwise. Neither end of a reach may move up as the rows move down. */
    int halo;
    Span (*reach)(const Pass *pass, Span rows);
    bool needs_whole;

    /* If set, fills `table` before the first band. It may read `in` if the pass needs_whole. */
    void (*prepare)(const Pass *pass, const Window *in);
    size_t table_bytes;
    void *table;
};

/* The input rows that these output rows read. */
Span pass_reach(const Pass *pass, Span rows);

/* Rough nanoseconds for all its rows. */
static inline double pass_cost(const Pass *pass)
{
    return (pass->row_cost + pass->cost * shape_row_bytes(pass->out)) * pass->out.height;
}
