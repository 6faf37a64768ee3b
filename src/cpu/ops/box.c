/* The mean of a rectangle, by sums that slide down and then across, so that its cost does not
 * depend on its size. Sums wrap round on the way, and their differences are still right. */
#include <string.h>

#include "cpu/ops/averager.h"
#include "cpu/ops/border.h"
#include "ops/coordinates.h"
#include "ops/filters.h"

/* Along an axis of one pixel, every size gives the same mean. */
static int radius_x(const Op *op)
{
    return op->in.width == 1 ? 0 : op->box.size_x / 2;
}

static int radius_y(const Op *op)
{
    return op->in.height == 1 ? 0 : op->box.size_y / 2;
}

static void add_row(const Pass *pass, const Band *band, int y, int weight, uint32_t *columns)
{
    int row = border_index(pass->op->box.border, y, pass->in.height);
    pass->averager->add(columns, window_row(&band->in, row), shape_row_bytes(pass->in),
                        pass->in.channels, (uint32_t)weight);
}

/* Sums the columns of the band's first row. A row that the border repeats is read once. */
static void start_columns(const Pass *pass, const Band *band, uint32_t *columns)
{
    const int y = band->rows.first;
    const Span rows = pass_reach(pass, (Span){y, y + 1});
    int repeats[MAX_FILTER_SIZE] = {0};
    for (int k = -pass->halo; k <= pass->halo; k++)
        repeats[border_index(pass->op->box.border, y + k, pass->in.height) - rows.first]++;
    memset(columns, 0, (size_t)shape_row_bytes(pass->in) * sizeof *columns);
    for (int row = rows.first; row < rows.end; row++)
        add_row(pass, band, row, repeats[row - rows.first], columns);
}

ALWAYS_INLINE void slide_across(int channels, const uint32_t *restrict columns, int width,
                                int radius, uint32_t *restrict sums)
{
    const uint32_t *leaving = columns - pixel_offset(radius, channels);
    const uint32_t *entering = leaving;
    uint32_t running[4] = {0};
    for (int x = 0; x < 2 * radius; x++, entering += channels)
        for (int c = 0; c < channels; c++)
            running[c] += entering[c];
    for (int i = 0; i < width * channels; i += channels) {
        for (int c = 0; c < channels; c++) {
            sums[i + c] = running[c] + entering[i + c];
            running[c] += entering[i + c] - leaving[i + c];
        }
    }
}

static void threshold_row(const uint8_t *restrict in, uint8_t *restrict means, Shape shape,
                          int offset)
{
    if (!has_alpha(shape.channels)) {
        for (int x = 0; x < shape.width; x++)
            means[x] = threshold_sample(in[x], means[x], offset);
        return;
    }
    for (int x = 0; x < shape.width; x++, in += 2, means += 2) {
        uint8_t surround = means[1] ? means[0] : in[0];
        means[0] = in[1] ? threshold_sample(in[0], surround, offset) : 0;
        means[1] = in[1];
    }
}

static void run_box(const Pass *pass, const Band *band)
{
    const BoxOp *op = &pass->op->box;
    const Shape shape = pass->in;
    const int count = shape_row_bytes(shape);
    const int radius = radius_x(pass->op);
    const uint32_t area = (uint32_t)((2 * radius + 1) * (2 * pass->halo + 1));
    uint32_t *sums = band->scratch;
    uint32_t *columns = sums + count + pixel_offset(radius, shape.channels);

    start_columns(pass, band, columns);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        if (y > band->rows.first) {
            add_row(pass, band, y + pass->halo, 1, columns);
            add_row(pass, band, y - pass->halo - 1, -1, columns);
        }
        extend_row(columns, shape.width, shape.channels * sizeof *columns, radius, op->border);
        WITH_CHANNELS(shape.channels, slide_across, columns, shape.width, radius, sums);
        pass->averager->store(sums, area, count, shape.channels, band_row(band, y));
        if (op->thresholds)
            threshold_row(window_row(&band->in, y), band_row(band, y), shape, op->offset);
    }
}

RECOMPILED_FOR_AVX2 static void run_box_avx2(const Pass *pass, const Band *band)
{
    run_box(pass, band);
}

void describe_box(Pass *pass)
{
    int pixels = 2 * pass->in.width + 2 * radius_x(pass->op);
    pass->run = pass->isa == CPU_AVX2 ? run_box_avx2 : run_box;
    pass->halo = radius_y(pass->op);
    pass->min_rows = 2 * pass->halo + 1; /* so that starting a band costs less than its rows */
    pass->scratch_bytes = (size_t)pixel_offset(pixels, pass->in.channels) * sizeof(uint32_t);
    pass->cost = 0.8;
    pass->row_cost = 30 + 8 * radius_x(pass->op);
}
