#include "planner/to_srgb.h"

#include <string.h>

#include "codec/colour/tables.h"

/* The cached values, one for each colour space. */
typedef struct {
    ColourOp op;
    union {
        ColourCurves curves;
        ColourGrid grid;
    };
} RgbTables;

typedef struct {
    uint8_t levels[256];
} GrayTable;

static const GrayTable *gray_table(Planner *planner)
{
    static const ColourSpace srgb;
    CacheKey key = {.owner = &srgb, .data = &planner->space.key, .size = sizeof(Key)};
    const GrayTable *found = cache_find(planner->cache, key);
    if (found)
        return found;
    GrayTable *table = cache_allocate(key, sizeof *table, NULL, planner->err);
    if (!table)
        return NULL;
    for (int level = 0; level < 256; level++)
        table->levels[level] = (uint8_t)level;
    Image ramp = {table->levels, sizeof table->levels, {256, 1, 1}};
    if (space_convert(&planner->space, &ramp, &srgb, &ramp, planner->err))
        return cache_publish(planner->cache, table);
    cache_discard(table);
    return NULL;
}

static bool convert_gray(Planner *planner)
{
    const GrayTable *table = gray_table(planner);
    bool added = table && planner_table(planner, table->levels);
    cache_release(table);
    return added;
}

static bool fill_tables(Bytes profile, RgbTables *tables, Error *err)
{
    ColourOp *op = memset(&tables->op, 0, sizeof tables->op);
    bool filled = false;
    if (!colour_fill_curves(profile, &tables->curves, op->weights, &filled, err))
        return false;
    if (filled) {
        op->curves = &tables->curves;
        return true;
    }
    op->grid = &tables->grid;
    return colour_fill_grid(profile, &tables->grid, &filled, err) &&
           (filled || error_set(err, ERR_INPUT, "the colour profile cannot be applied"));
}

static const RgbTables *rgb_tables(Planner *planner)
{
    static const char owner;
    CacheKey key = {.owner = &owner, .data = &planner->space.key, .size = sizeof(Key)};
    const RgbTables *found = cache_find(planner->cache, key);
    if (found)
        return found;
    RgbTables *tables = cache_allocate(key, sizeof *tables, NULL, planner->err);
    if (!tables)
        return NULL;
    if (fill_tables(planner->space.rgb, tables, planner->err))
        return cache_publish(planner->cache, tables);
    cache_discard(tables);
    return NULL;
}

static bool convert_rgb(Planner *planner)
{
    const RgbTables *tables = rgb_tables(planner);
    if (!tables)
        return false;
    memcpy(&planner_begin(planner, OP_COLOUR)->colour, &tables->op, sizeof tables->op);
    planner_hold(planner, tables);
    return planner_add(planner);
}

bool planner_to_srgb(Planner *planner)
{
    int channels = planner->shape.channels;
    if (space_profile(&planner->space, channels).size &&
        !(colour_count(channels) == 1 ? convert_gray(planner) : convert_rgb(planner)))
        return false;
    planner_assume_srgb(planner);
    return true;
}

/* Shrinking before converting takes means along the wrong curve and clips after them, and the
 * matrix magnifies what a reduced decoding loses. The limits below keep detailed photographs above
 * 43 dB of the exact result. They are widest for a space whose curve and gamut are near sRGB's, as
 * those of Display P3 and Adobe RGB are. */
static bool is_much_like_srgb(const ColourOp *op)
{
    enum { LEAST_MIDTONE = FULL_LIGHT * 20 / 100, GREATEST_MIDTONE = FULL_LIGHT * 23 / 100 };
    enum { LEAST_GAIN = FULL_LIGHT * 9 / 10, GREATEST_GAIN = FULL_LIGHT * 3 / 2 };
    if (!op->curves)
        return false;
    for (int c = 0; c < 3; c++) {
        int midtone = op->curves->lights[c][128];
        if (midtone < LEAST_MIDTONE || midtone > GREATEST_MIDTONE ||
            op->weights[c][c] < LEAST_GAIN || op->weights[c][c] > GREATEST_GAIN)
            return false;
    }
    return true;
}

int conversion_max_reduction(const ColourOp *op, double scale)
{
    if (!is_much_like_srgb(op))
        return scale >= 7 ? 2 : 1;
    if (scale >= 30)
        return 8;
    return scale >= 9 ? 4 : 2;
}

/* From 3.5 times on, a JPEG is decoded smaller, and the two losses together would be too much. */
static bool shrinks_a_little(const AxisSpec *axis)
{
    return axis_scale(axis) >= 1 && axis_scale(axis) < 3.5;
}

void defer_conversion(Step *steps, int count, int stage)
{
    if (count < 2 || steps[0].op.kind != OP_COLOUR || !is_much_like_srgb(&steps[0].op.colour))
        return;
    const Op *next = &steps[1].op;
    if (next->kind != OP_RESAMPLE || next->stage != stage || !shrinks_a_little(&steps[1].x) ||
        !shrinks_a_little(&steps[1].y))
        return;
    Step conversion;
    memcpy(&conversion, &steps[0], sizeof conversion);
    conversion.op.stage = next->stage;
    conversion.op.in = conversion.op.out = next->out;
    memcpy(&steps[0], &steps[1], sizeof conversion);
    memcpy(&steps[1], &conversion, sizeof conversion);
}
