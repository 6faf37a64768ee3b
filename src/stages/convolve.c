#include <math.h>
#include <string.h>

#include "core/text.h"
#include "planner/planner.h"
#include "stages/params.h"
#include "stages/setup.h"

enum { STENCIL_ONE = 1 << STENCIL_SHIFT, MAX_WEIGHT = 10000, MAX_ENTRY = 1000000000 };

typedef struct {
    int width, height;
    double entries[MAX_STENCIL_SIZE * MAX_STENCIL_SIZE]; /* `width` to a row */
} Matrix;

typedef struct {
    Matrix matrix;
    double divisor, offset;
    StencilOp stencil;
} ConvolveArgs;

static bool refuse_entry(const char *text, Error *err)
{
    return error_set(err, ERR_USAGE, "must hold numbers between spaces, got '%.*s'",
                     shown_length(text, strcspn(text, " ;")), text);
}

/* Reads up to a semicolon or the end. */
static bool read_row(const char **at, double *entries, int *count, Error *err)
{
    for (*count = 0; **at && **at != ';'; ++*count) {
        if (*count == MAX_STENCIL_SIZE)
            return error_set(err, ERR_USAGE, "has more than %d columns", MAX_STENCIL_SIZE);
        const char *start = *at;
        if (!read_number(at, &entries[*count]) || fabs(entries[*count]) > MAX_ENTRY)
            return refuse_entry(start, err);
        size_t length = (size_t)(*at - start);
        bool is_spaced = trimmed_length(start, length) < length;
        if (**at && **at != ';' && !is_spaced)
            return refuse_entry(start, err);
    }
    return true;
}

static bool parse_matrix(const Param *param, const char *text, void *value, Error *err)
{
    (void)param;
    Matrix *matrix = value;
    for (const char *at = skip_spaces(text); *at; read_symbol(&at, ";")) {
        if (matrix->height == MAX_STENCIL_SIZE)
            return error_set(err, ERR_USAGE, "has more than %d rows", MAX_STENCIL_SIZE);
        int count = 0;
        if (!read_row(&at, &matrix->entries[(size_t)matrix->height * matrix->width], &count, err))
            return false;
        if (matrix->height++ > 0 && count != matrix->width)
            return error_set(err, ERR_USAGE,
                             "rows must be equally long, but row 1 has %d and row %d has %d",
                             matrix->width, matrix->height, count);
        matrix->width = count;
    }
    if (matrix->width % 2 == 0 || matrix->height % 2 == 0)
        return error_set(err, ERR_USAGE, "must have odd sides, got %dx%d", matrix->width,
                         matrix->height);
    return true;
}

static void describe_matrix(const Param *param, char *text)
{
    (void)param;
    text_append(text, STAGE_TEXT_SIZE,
                "rows of numbers between spaces, joined by semicolons, with odd sides up to %d",
                MAX_STENCIL_SIZE);
}

static const ParamType param_matrix = {parse_matrix, describe_matrix, sizeof(Matrix)};

static const Param convolve_params[] = {
    {.name = "matrix",
     .placeholder = "MATRIX",
     .type = &param_matrix,
     .at = offsetof(ConvolveArgs, matrix),
     .required = true,
     .help = "the weights"},
    {.name = "divisor",
     .placeholder = "DIVISOR",
     .type = &param_real,
     .at = offsetof(ConvolveArgs, divisor),
     .min = -MAX_ENTRY,
     .max = MAX_ENTRY,
     .help = "divides the result (if left out, the weights' sum, or 1 if that is 0)"},
    {.name = "offset",
     .placeholder = "OFFSET",
     .type = &param_real,
     .at = offsetof(ConvolveArgs, offset),
     .min = -MAX_WEIGHT,
     .max = MAX_WEIGHT,
     .fallback = "0",
     .help = "is added last"},
};

static double natural_divisor(const Matrix *matrix)
{
    const double rounding_noise = 1e-12; /* so that a sum such as 0.1 + 0.2 - 0.3 counts as 0 */
    double sum = 0;
    double magnitude = 0;
    for (int i = 0; i < matrix->width * matrix->height; i++) {
        sum += matrix->entries[i];
        magnitude += fabs(matrix->entries[i]);
    }
    return fabs(sum) <= magnitude * rounding_noise ? 1 : sum;
}

/* Rounding the running sum, rather than each weight, keeps the total and so keeps flat areas. */
static bool round_weights(const Matrix *matrix, double divisor, StencilOp *stencil, Error *err)
{
    double sum = 0;
    int64_t rounded_sum = 0;
    bool has_negative = false;
    for (int i = 0; i < matrix->width * matrix->height; i++) {
        double weight = matrix->entries[i] / divisor;
        if (fabs(weight) > MAX_WEIGHT)
            return error_set(err, ERR_USAGE,
                             "%g divided by %g is over the limit of %d for a weight",
                             matrix->entries[i], divisor, MAX_WEIGHT);
        sum += weight;
        stencil->weights[i] = (int32_t)(llrint(sum * STENCIL_ONE) - rounded_sum);
        rounded_sum += stencil->weights[i];
        has_negative |= stencil->weights[i] < 0;
    }
    bool averages = !has_negative && rounded_sum == STENCIL_ONE && stencil->offset == 0;
    stencil->rule = averages ? STENCIL_AVERAGE : STENCIL_LINEAR;
    return true;
}

static bool prepare_convolve(void *args, Setup *setup, Error *err)
{
    ConvolveArgs *convolve = args;
    const Matrix *matrix = &convolve->matrix;
    if (matrix->width * matrix->height == 1 && setup->unkeyed_values == 3) {
        error_set(err, ERR_USAGE, "this reads as one weight, a divisor and an offset");
        error_hint(err, "a row takes spaces, as in 1 2 1; or write divisor= and offset=");
        return setup_blame(setup, "divisor");
    }
    double divisor = setup_given(setup, "divisor") ? convolve->divisor : natural_divisor(matrix);
    if (divisor == 0) {
        error_set(err, ERR_USAGE, "divisor must not be 0");
        return setup_blame(setup, "divisor");
    }
    StencilOp *stencil = &convolve->stencil;
    stencil->width = matrix->width;
    stencil->height = matrix->height;
    stencil->offset = (int32_t)lrint(convolve->offset * STENCIL_ONE);
    return round_weights(matrix, divisor, stencil, err) || setup_blame(setup, "matrix");
}

static bool plan_convolve(const void *args, Planner *planner)
{
    const StencilOp *stencil = &((const ConvolveArgs *)args)->stencil;
    int centre = stencil->width * stencil->height / 2;
    if (stencil->rule == STENCIL_AVERAGE && stencil->weights[centre] == STENCIL_ONE)
        return true;
    memcpy(&planner_begin(planner, OP_STENCIL)->stencil, stencil, sizeof *stencil);
    return planner_add(planner);
}

const Stage stage_convolve = {
    .name = "convolve",
    .summary = "filter with a matrix of your own",
    .description = "Lays the matrix over each pixel as it is written, not flipped, sums, divides "
                   "and adds the offset, within 1 of OpenCV's filter2D. A matrix that only "
                   "averages blurs alpha too; with any other, alpha stays.",
    .example = "convolve:-2 -1 0;-1 0 1;0 1 2,offset=128",
    .synonyms = "kernel filter filter2d convolution emboss",
    STAGE_PARAMS(convolve_params, ConvolveArgs),
    .prepare = prepare_convolve,
    .plan = plan_convolve,
};
