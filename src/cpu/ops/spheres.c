/* The ray-traced test picture. */
#include "ops/spheres.h"

#include "cpu/ops/ops.h"

static void run_spheres(const Pass *pass, const Band *band)
{
    const Shape shape = pass->out;
    for (int y = band->rows.first; y < band->rows.end; y++)
        for (int x = 0; x < shape.width; x++)
            spheres_pixel(pass->op->spheres.scene, x, y, shape.width, shape.height,
                          band_row(band, y) + pixel_offset(x, shape.channels));
}

void describe_spheres(Pass *pass)
{
    pass->run = run_spheres;
    pass->cost = 400;
}
