/* The page is cut into upright strips, and each strip becomes a profile that says where its lines
 * of text begin and end. Shearing the page moves the profiles against one another. The shear at
 * which their sum has the most energy is the one that lines them up.
 *
 * Text is told by the differences between neighbours in a row, and not by its darkness. So uneven
 * light, light text on dark paper and a scanner's black margins make no difference. */
#include "cpu/analysis/skew.h"

#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"

enum { MAX_STRIPS = 128, MAX_ROWS = 2000 };

/* The page's width in rows. Thicker rows would hide a small slope, so of a long page, such as a
 * receipt, only the middle is read. */
enum { LEAST_ROWS_ACROSS = 500 };

/* A strip is a whole number of these wide, which suits vector code. */
enum { WIDTH_STEP = 8 };

/* The first search takes steps of about 0.2 degrees, and the second looks closely round its best.
 */
enum { COARSE_STEP = 16, FINE_STEP = 2 };

/* Lines have at least this many times the median energy of all the slopes. */
enum { LEAST_PROMINENCE = 4 };

/* A shear of up to 2 either way. */
enum { MAX_COARSE_SLOPES = 4 * SLOPE_ONE / COARSE_STEP + 1 };

typedef struct {
    int strips, strip_width;
    int rows, row_height;
    int16_t edges[MAX_STRIPS][MAX_ROWS];
    int32_t sums[MAX_ROWS];
    int64_t energies[MAX_COARSE_SLOPES];
} Profiles;

_Static_assert(sizeof(Profiles) <= SKEW_BYTES, "the budget counts SKEW_BYTES");

static int sum_differences(const uint8_t *samples, int count, int distance)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += abs(samples[i] - samples[i + distance]);
    return sum;
}

/* The mean difference between neighbours in one row of every strip, in 16ths of a level. */
static void measure_detail(const Image *page, Profiles *profiles, int row)
{
    const int channels = page->shape.channels, length = profiles->strip_width * channels;
    const int64_t samples = (int64_t)length * profiles->row_height;
    for (int strip = 0; strip < profiles->strips; strip++) {
        int64_t sum = 0;
        for (int y = row * profiles->row_height; y < (row + 1) * profiles->row_height; y++)
            sum +=
                sum_differences(image_row(page, y) + (ptrdiff_t)strip * length, length, channels);
        profiles->edges[strip][row] = (int16_t)(sum * 16 / samples);
    }
}

/* Turns each strip's detail into how much it changes from two rows to the next two. */
static void find_edges(Profiles *profiles)
{
    profiles->rows -= 3;
    for (int strip = 0; strip < profiles->strips; strip++) {
        int16_t *at = profiles->edges[strip];
        for (int row = 0; row < profiles->rows; row++)
            at[row] = (int16_t)(at[row + 2] + at[row + 3] - at[row] - at[row + 1]);
    }
}

static void make_profiles(const Image *page, Profiles *profiles)
{
    const int pairs = page->shape.width - 1;
    profiles->strip_width = (pairs / (MAX_STRIPS * WIDTH_STEP) + 1) * WIDTH_STEP;
    profiles->strips = pairs / profiles->strip_width;
    profiles->row_height = min_int(ceil_div(page->shape.height, MAX_ROWS),
                                   max_int(page->shape.width / LEAST_ROWS_ACROSS, 1));
    profiles->rows = min_int(page->shape.height / profiles->row_height, MAX_ROWS);
    const int height = profiles->rows * profiles->row_height;
    const Image middle = image_band(page, (page->shape.height - height) / 2, height);
    for (int row = 0; row < profiles->rows; row++)
        measure_detail(&middle, profiles, row);
    find_edges(profiles);
}

/* How many rows the slope has fallen between the page's middle and this strip's, rounded. */
static int fall_at(const Profiles *profiles, int strip, int slope)
{
    int64_t twice_x = (int64_t)(2 * strip + 1 - profiles->strips) * profiles->strip_width;
    int64_t product = twice_x * slope, unit = (int64_t)SLOPE_ONE * profiles->row_height;
    return (int)((product + (product < 0 ? -unit : unit)) / (2 * unit));
}

static void add_rows(int32_t *restrict sums, const int16_t *restrict edges, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += edges[i];
}

/* What is sheared off one end comes back at the other, so that every slope sums the same edges. */
static int64_t energy_at(Profiles *profiles, int slope)
{
    const int rows = profiles->rows;
    memset(profiles->sums, 0, (size_t)rows * sizeof *profiles->sums);
    for (int strip = 0; strip < profiles->strips; strip++) {
        int fall = (fall_at(profiles, strip, slope) % rows + rows) % rows;
        add_rows(profiles->sums, profiles->edges[strip] + fall, rows - fall);
        add_rows(profiles->sums + rows - fall, profiles->edges[strip], fall);
    }
    int64_t energy = 0;
    for (int row = 0; row < rows; row++)
        energy += (int64_t)profiles->sums[row] * profiles->sums[row];
    return energy;
}

typedef struct {
    int slope;
    int64_t energy;
} Peak;

/* Tries `reach` steps on either side of `middle`, and leaves their energies in the profiles. Of
 * equals, it takes the most level. */
static Peak search(Profiles *profiles, int middle, int step, int reach)
{
    Peak best = {.energy = -1};
    for (int i = 0; i <= 2 * reach; i++) {
        int slope = middle + (i - reach) * step;
        int64_t energy = profiles->energies[i] = energy_at(profiles, slope);
        if (energy > best.energy || (energy == best.energy && abs(slope) < abs(best.slope)))
            best = (Peak){slope, energy};
    }
    return best;
}

static bool stands_out(const Profiles *profiles, Peak peak, int count)
{
    int far_below = 0;
    for (int i = 0; i < count; i++)
        far_below += profiles->energies[i] * LEAST_PROMINENCE < peak.energy;
    return 2 * far_below > count;
}

static int best_slope(Profiles *profiles, int limit)
{
    const int reach = ceil_div(limit, COARSE_STEP);
    Peak peak = search(profiles, 0, COARSE_STEP, reach);
    if (!stands_out(profiles, peak, 2 * reach + 1))
        return 0;
    return search(profiles, peak.slope, FINE_STEP, COARSE_STEP / FINE_STEP).slope;
}

bool find_slope(const Image *page, int limit, int32_t *slope, Error *err)
{
    Profiles *profiles = allocate_zeroed(sizeof *profiles, err);
    if (!profiles)
        return false;
    make_profiles(page, profiles);
    *slope = profiles->rows > 0 ? best_slope(profiles, limit) : 0;
    free(profiles);
    return true;
}

void find_paper(const Image *page, uint8_t colour[4])
{
    enum { GRID_SIDE = 128 };
    const Shape shape = page->shape;
    const int step_x = ceil_div(shape.width, GRID_SIDE), step_y = ceil_div(shape.height, GRID_SIDE);
    for (int c = 0; c < shape.channels; c++) {
        int counts[256] = {0}, total = 0;
        for (int y = 0; y < shape.height; y += step_y)
            for (int x = 0; x < shape.width; x += step_x, total++)
                counts[image_row(page, y)[x * shape.channels + c]]++;
        int level = 0;
        for (int below = counts[0]; 2 * below <= total; below += counts[level])
            level++;
        colour[c] = (uint8_t)level;
    }
}
