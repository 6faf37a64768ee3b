/* Conversions with tables of noise, so that reading any wrong entry shows. */
#include "draw.h"
#include "ops/colour.h"

/* Ops share a launch only if they point to the same tables, so all trials choose among a few. */
enum { TABLE_COUNT = 2 };

/* Often at an end of the range, or at a multiple of `step`, where ties and edges lie. */
static uint16_t draw_entry(Rng *rng, int most, int step)
{
    if (draw_one_in(rng, 8))
        return draw_one_in(rng, 2) ? 0 : (uint16_t)most;
    int entry = draw_int(rng, 0, most);
    return (uint16_t)(draw_one_in(rng, 4) ? entry - entry % step : entry);
}

static void draw_tables(ColourCurves *curves, ColourGrid *grid, Rng *rng)
{
    for (int c = 0; c < 3; c++) {
        for (int level = 0; level < 256; level++) {
            curves->lights[c][level] = draw_entry(rng, FULL_LIGHT, 1);
            grid->positions.of_level[c][level] = draw_entry(rng, LAST_POSITION, WHOLE_CELL / 2);
        }
        for (int i = 0; i < GRID_NODES; i++)
            grid->nodes[i] |= (uint32_t)draw_entry(rng, 255 << NODE_SHIFT, 1) << NODE_BITS * c;
    }
    for (size_t i = 0; i < sizeof curves->levels; i++)
        curves->levels[i] = (uint8_t)draw_bits(rng);
}

void draw_colour(ColourOp *op, Rng *constants)
{
    static ColourCurves curves[TABLE_COUNT];
    static ColourGrid grids[TABLE_COUNT];
    static bool are_drawn;
    for (int i = 0; !are_drawn && i < TABLE_COUNT; i++)
        draw_tables(&curves[i], &grids[i], &(Rng){(uint64_t)i + 1});
    are_drawn = true;

    const int which = draw_int(constants, 0, TABLE_COUNT - 1);
    if (draw_one_in(constants, 2)) {
        op->grid = &grids[which];
        return;
    }
    static const int limits[] = {FULL_LIGHT / 3, FULL_LIGHT, FULL_LIGHT * 5 / 2};
    const int limit = DRAW_FROM(constants, limits);
    op->curves = &curves[which];
    for (int c = 0; c < 3; c++)
        for (int k = 0; k < 3; k++)
            op->weights[c][k] = draw_int(constants, -limit / 2, limit);
}
