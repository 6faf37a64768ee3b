#include "stages/scene.h"

#include <string.h>

enum { LARGE_SPHERES = 3, MIN_RADIUS = FIXED_ONE / 16 };

static const uint8_t paints[][3] = {
    {230, 57, 70},  {250, 140, 30}, {250, 205, 50},  {80, 185, 90},   {20, 170, 170},
    {45, 110, 225}, {140, 85, 215}, {240, 110, 165}, {238, 234, 225},
};

/* Silver, gold and copper. */
static const uint8_t metals[][3] = {{238, 240, 245}, {252, 215, 130}, {245, 175, 145}};

/* From `low` up to, but not including, `high`. */
static int32_t draw(uint64_t *state, int32_t low, int32_t high)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return low + (int32_t)((*state >> 32) * (uint64_t)(high - low) >> 32);
}

static bool touches_another(const Scene *scene, const Sphere *sphere)
{
    for (int i = 0; i < scene->count; i++) {
        Vector apart = vector_sub(scene->spheres[i].centre, sphere->centre);
        int64_t reach = scene->spheres[i].radius + sphere->radius + MIN_RADIUS;
        if (vector_wide_dot(apart, apart) < reach * reach)
            return true;
    }
    return false;
}

/* The large spheres stand side by side at the back, the first in the middle. */
static void place_large(Sphere *sphere, int index, uint64_t *state)
{
    static const int32_t columns[LARGE_SPHERES] = {0, FIXED(-2.5), FIXED(2.5)};
    sphere->radius = index == 0 ? FIXED(1.25) : draw(state, FIXED(0.75), FIXED(1.05));
    sphere->centre.x = columns[index] + draw(state, FIXED(-0.1), FIXED(0.1));
    sphere->centre.y = sphere->radius;
    sphere->centre.z = draw(state, FIXED(-0.4), FIXED(1.6));
}

/* The small spheres are strewn over what the camera sees, and shrink until they find room. */
static void place_small(Sphere *sphere, const Scene *scene, uint64_t *state)
{
    sphere->radius = draw(state, FIXED(0.2), FIXED(0.45));
    int32_t farthest = scene->count * FIXED(0.12);
    do {
        sphere->radius = max_int(sphere->radius - sphere->radius / 32, MIN_RADIUS);
        sphere->centre.z = draw(state, FIXED(-3.4), farthest);
        int32_t half_width = fixed_mul(sphere->centre.z + FIXED(8), FIXED(0.44));
        sphere->centre.x = draw(state, -half_width, half_width);
        sphere->centre.y = sphere->radius;
    } while (touches_another(scene, sphere));
}

void scene_arrange(Scene *scene, int count, uint32_t seed)
{
    enum { METAL_EVERY = 5, PAINT_STRIDE = 4 };

    memset(scene, 0, sizeof *scene);
    uint64_t state = seed * UINT64_C(0x9e3779b97f4a7c15);
    int first_paint = draw(&state, 0, COUNT(paints));
    for (int i = 0; i < count; i++) {
        Sphere *sphere = &scene->spheres[i];
        if (i < LARGE_SPHERES)
            place_large(sphere, i, &state);
        else
            place_small(sphere, scene, &state);
        bool is_metal = i % METAL_EVERY == 0;
        const uint8_t *colour = is_metal ? metals[i / METAL_EVERY % COUNT(metals)]
                                         : paints[(first_paint + i * PAINT_STRIDE) % COUNT(paints)];
        memcpy(sphere->colour, colour, sizeof sphere->colour);
        sphere->metal = is_metal ? 235 : 0;
        scene->count++;
    }
}
