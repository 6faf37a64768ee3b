/* Shows a picture of indices in its colours, to a stage that looks at it. */
#include "planner/planner.h"

enum { ALPHA = 3 };

/* Makes a gray picture with alpha whose gray is the last channel, and whose alpha is the first. */
static bool swap_ends(Planner *planner)
{
    Op *op = planner_begin(planner, OP_MATRIX);
    op->out.channels = 2;
    op->matrix.weights[0][op->in.channels - 1] = MATRIX_ONE;
    op->matrix.weights[1][0] = MATRIX_ONE;
    return planner_add(planner);
}

/* A table leaves alpha alone, so the index waits there while its copy is looked up. */
static bool add_alpha(Planner *planner)
{
    uint8_t alphas[MAX_COLOURS];
    for (int i = 0; i < MAX_COLOURS; i++)
        alphas[i] = i < planner->palette->count ? planner->palette->colours[i][ALPHA] : UINT8_MAX;
    return swap_ends(planner) && planner_table(planner, alphas) && swap_ends(planner);
}

bool planner_expand_palette(Planner *planner)
{
    const Palette *palette = planner->palette;
    if (palette_alpha_count(palette) > 0 && !add_alpha(planner))
        return false;
    Op *op = planner_begin(planner, OP_TABLE);
    op->out.channels += 2;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < palette->count; i++)
            op->table.levels[c][i] = palette->colours[i][c];
    return planner_add(planner);
}
