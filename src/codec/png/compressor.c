/* Photographs and scanned pages want a good filter and our quick coder, and the survey knows most
 * of them. Screenshots and flat artwork want libdeflate's search for repeats, and often no filter.
 * Where the survey is in doubt, trials on a sample of the rows tell which. */
#include "codec/png/compressor.h"

#include <libdeflate.h>

#include "codec/png/filter.h"
#include "codec/png/quick_deflate.h"
#include "codec/png/survey.h"

enum {
    SCOUT_LEVEL = 1, /* libdeflate's, for the trials */
    /* Where it is slow, libdeflate runs only if it brings the size down to this. */
    WORTHWHILE_PERCENT = 97,
    /* The sample is a band of rows from each stretch of the picture. */
    BAND_SIZE = 16 << 10,
    STRETCH_SIZE = 1 << 20,
    MIN_BANDS = 2,
    /* Row y is filtered into the place of row y - 2, which by then is no longer needed. */
    SPARE_ROWS = 2,
    /* libdeflate's compressors, generously. From level 10 they plan their matches ahead. */
    LIBRARY_MEMORY = 1 << 20,
    PLANNING_LEVEL = 10,
    PLANNING_MEMORY = 10 << 20,
};

static const int library_levels[] = {0, 3, 4, 5, 6, 6, 7, 8, 9, 12};

typedef struct {
    RowFilter filter;
    size_t size; /* of the sample, compressed */
} Trial;

typedef struct {
    int bands, band_height;
} Sampling;

static size_t size_of_rows(Shape shape, int rows)
{
    return size_mul(filtered_row_size(shape), (size_t)rows);
}

static Sampling sampling_for(int effort, Shape shape)
{
    int band_height = ceil_div(BAND_SIZE, (int)filtered_row_size(shape));
    size_t stretches = filtered_size(shape) / STRETCH_SIZE;
    size_t bands = max_size(stretches, MIN_BANDS) * (size_t)max_int(effort, 1);
    if (bands * (size_t)band_height >= (size_t)shape.height)
        return (Sampling){1, shape.height};
    return (Sampling){(int)bands, band_height};
}

static size_t trial_size(int effort, Shape shape)
{
    Sampling sampling = sampling_for(effort, shape);
    return size_of_rows(shape, sampling.bands * sampling.band_height);
}

size_t compressor_memory(int effort, Shape shape)
{
    size_t library = library_levels[effort] < PLANNING_LEVEL ? LIBRARY_MEMORY : PLANNING_MEMORY;
    size_t rows = size_of_rows(shape, shape.height + SPARE_ROWS);
    return size_add(size_add(rows, trial_size(effort, shape)), library);
}

size_t compressor_room(Shape shape)
{
    size_t size = filtered_size(shape);
    return max_size(quick_deflate_room(size), libdeflate_zlib_compress_bound(NULL, size));
}

bool compressor_start(Compressor *compressor, int effort, Shape shape, Error *err)
{
    if (effort != compressor->effort) {
        compressor_free(compressor);
        *compressor = (Compressor){.effort = effort};
    }
    if (!compressor->thorough)
        compressor->thorough = libdeflate_alloc_compressor(library_levels[compressor->effort]);
    if (!compressor->scout)
        compressor->scout = libdeflate_alloc_compressor(SCOUT_LEVEL);
    if (!compressor->thorough || !compressor->scout)
        return error_out_of_memory(err);
    if (!buffer_reset(&compressor->rows, size_of_rows(shape, shape.height + SPARE_ROWS), err) ||
        !buffer_reset(&compressor->sample, trial_size(compressor->effort, shape), err))
        return false;
    size_t stride = filtered_row_size(shape);
    memset(compressor->rows.data, 0, SPARE_ROWS * stride);
    compressor->picture = (Image){compressor->rows.data + SPARE_ROWS * stride, stride, shape};
    return true;
}

static Bytes filter_sample(Compressor *compressor, RowFilter filter)
{
    Shape shape = compressor->picture.shape;
    Sampling sampling = sampling_for(compressor->effort, shape);
    int64_t free_rows = shape.height - sampling.band_height;
    for (int i = 0; i < sampling.bands; i++) {
        int y = (int)(free_rows * (2 * i + 1) / sampling.bands / 2);
        Image band = image_band(&compressor->picture, y, sampling.band_height);
        filter_rows(&band, filter,
                    compressor->sample.data + size_of_rows(shape, i * sampling.band_height));
    }
    return buffer_bytes(&compressor->sample);
}

/* Tries libdeflate with `filter`, and gives the better of that and `best`. */
static Trial try_library(Compressor *compressor, RowFilter filter, Trial best, uint8_t *scratch)
{
    Bytes sample = filter_sample(compressor, filter);
    size_t size = libdeflate_zlib_compress(compressor->scout, sample.data, sample.size, scratch,
                                           compressor_room(compressor->picture.shape));
    return size < best.size ? (Trial){filter, size} : best;
}

/* What libdeflate has to beat. It is quick itself on data that comes to under a bit a byte. */
static size_t goal_for_library(Compressor *compressor, RowFilter filter, uint8_t *scratch)
{
    Bytes sample = filter_sample(compressor, filter);
    size_t size = quick_deflate(sample, scratch);
    if (!size)
        return SIZE_MAX;
    return size < sample.size / 8 ? size : size * WORTHWHILE_PERCENT / 100;
}

/* If so, `filter` changes from the quick coder's to libdeflate's. */
static bool library_is_worthwhile(Compressor *compressor, RowFilter *filter, uint8_t *scratch)
{
    static const RowFilter others[] = {FILTER_SUB, FILTER_UP, FILTER_PAETH};
    Trial best = try_library(compressor, FILTER_NONE, (Trial){.size = SIZE_MAX}, scratch);
    if (*filter != FILTER_NONE)
        best = try_library(compressor, *filter, best, scratch);
    if (best.size >= goal_for_library(compressor, *filter, scratch))
        return false;
    for (size_t i = 0; i < COUNT(others); i++)
        if (others[i] != *filter)
            best = try_library(compressor, others[i], best, scratch);
    *filter = best.filter;
    return true;
}

static Bytes filter_picture(Compressor *compressor, RowFilter filter)
{
    Shape shape = compressor->picture.shape;
    filter_rows(&compressor->picture, filter, compressor->rows.data);
    return (Bytes){compressor->rows.data, filtered_size(shape)};
}

static size_t run_library(Compressor *compressor, Bytes data, uint8_t *out, size_t room)
{
    return libdeflate_zlib_compress(compressor->thorough, data.data, data.size, out, room);
}

size_t compressor_finish(Compressor *compressor, bool is_bilevel, uint8_t *out)
{
    Shape shape = compressor->picture.shape;
    size_t room = compressor_room(shape);
    if (compressor->effort == STORE_EFFORT)
        return run_library(compressor, filter_picture(compressor, FILTER_NONE), out, room);

    Survey survey = survey_picture(&compressor->picture);
    SurveyVerdict verdict = survey_verdict(&survey, filtered_size(shape), is_bilevel);
    if (!verdict.is_quick && library_is_worthwhile(compressor, &verdict.filter, out))
        return run_library(compressor, filter_picture(compressor, verdict.filter), out, room);

    Bytes filtered = filter_picture(compressor, verdict.filter);
    size_t size = quick_deflate(filtered, out);
    if (size && compressor->effort == QUICK_EFFORT)
        return size;
    /* On a photograph even a thorough search may lose, and more effort should not cost bytes. */
    size = run_library(compressor, filtered, out, size ? size : room);
    return size ? size : quick_deflate(filtered, out);
}

void compressor_free(Compressor *compressor)
{
    buffer_free(&compressor->rows);
    buffer_free(&compressor->sample);
    libdeflate_free_compressor(compressor->thorough);
    libdeflate_free_compressor(compressor->scout);
}
