/* A small ray tracer in fixed point, so that every processor draws the same picture: glossy spheres
 * on a tiled floor, under a sun and a sky. Soft shadows and the dimming near a sphere come from
 * formulas rather than from more rays.
 *
 * Lengths and amounts of light are scaled by FIXED_ONE. The floor is y = 0, y is up, and the camera
 * looks along z. */
#pragma once

#include "ops/fixed_vector.h"

enum {
    MAX_SPHERES = 128,
    SCENE_BOUNCES = 4,
    SCENE_SAMPLES = 4,
    SCENE_HORIZON = 200 * FIXED_ONE, /* the haze is total here */
    SCENE_GAP = FIXED_ONE / 1024,    /* a ray starts this far from the surface that it leaves */
};

typedef struct {
    Vector centre;
    int32_t radius;
    uint8_t colour[3];
    uint8_t metal; /* from 0 for paint to 255 for a tinted mirror */
} Sphere;

/* It travels as a kernel parameter, so it stays under 3 kB. */
typedef struct Scene {
    int count;
    Sphere spheres[MAX_SPHERES];
} Scene;

typedef struct {
    Vector origin, direction;
} SceneRay;

/* Where a ray meets a surface. */
typedef struct {
    int32_t distance;
    Vector point, normal;
    Vector matte, mirror; /* the shares of light that it scatters and that it reflects */
} SceneHit;

PORTABLE int32_t scene_unit_range(int32_t value)
{
    return clamp_int(value, 0, FIXED_ONE);
}

/* The value to the power 2^squarings. */
PORTABLE int32_t scene_power(int32_t value, int squarings)
{
    int32_t power = scene_unit_range(value);
    for (int i = 0; i < squarings; i++)
        power = fixed_mul(power, power);
    return power;
}

PORTABLE Vector scene_sun(void)
{
    return vector_of(FIXED(-0.72), FIXED(0.60), FIXED(-0.35));
}

PORTABLE Vector scene_haze(void)
{
    return vector_of(FIXED(0.92), FIXED(0.82), FIXED(0.72));
}

PORTABLE Vector scene_sky(Vector direction)
{
    Vector zenith = vector_of(FIXED(0.08), FIXED(0.30), FIXED(0.72));
    return vector_mix(zenith, scene_haze(), scene_power(FIXED_ONE - direction.y, 3));
}

/* How far along the ray it comes closest to the sphere's centre, and the square of that miss. */
PORTABLE int64_t sphere_miss(const Sphere *sphere, SceneRay ray, int32_t *along)
{
    Vector to_centre = vector_sub(sphere->centre, ray.origin);
    *along = vector_dot(to_centre, ray.direction);
    Vector miss = vector_sub(to_centre, vector_scale(ray.direction, *along));
    return vector_wide_dot(miss, miss);
}

/* The index of the first sphere that the ray meets within `*distance`, which it lowers; or -1. */
PORTABLE int scene_nearest(const Scene *scene, SceneRay ray, int32_t *distance)
{
    int nearest = -1;
    for (int i = 0; i < scene->count; i++) {
        const Sphere *sphere = &scene->spheres[i];
        int32_t along = 0;
        int64_t depth = (int64_t)sphere->radius * sphere->radius - sphere_miss(sphere, ray, &along);
        if (along <= 0 || depth <= 0)
            continue;
        int32_t entry = along - fixed_root(depth);
        if (entry > 0 && entry < *distance) {
            *distance = entry;
            nearest = i;
        }
    }
    return nearest;
}

/* The share of the sun that a point sees. A shadow's edge softens with its distance. */
PORTABLE int32_t scene_sunlight(const Scene *scene, Vector point)
{
    SceneRay ray = {point, scene_sun()};
    int32_t light = FIXED_ONE;
    for (int i = 0; i < scene->count; i++) {
        const Sphere *sphere = &scene->spheres[i];
        int32_t along = 0;
        int64_t miss = sphere_miss(sphere, ray, &along);
        int32_t softness = along / 12;
        int64_t reach = sphere->radius + softness;
        if (along > 0 && miss < reach * reach) {
            int32_t clear = fixed_div(fixed_root(miss) - sphere->radius, softness, FIXED_ONE);
            light = fixed_mul(light, (FIXED_ONE + clear) / 2);
        }
    }
    return light;
}

/* The share of the sky that a surface sees: each sphere hides (radius / distance)^2 of it, less
 * where it lies to the side. */
PORTABLE int32_t scene_skylight(const Scene *scene, const SceneHit *hit)
{
    const int64_t out_of_reach = (int64_t)FIXED(16) * FIXED(16);
    int32_t light = FIXED_ONE;
    for (int i = 0; i < scene->count; i++) {
        const Sphere *sphere = &scene->spheres[i];
        Vector to_centre = vector_sub(sphere->centre, hit->point);
        int32_t height = vector_dot(to_centre, hit->normal);
        int64_t square = vector_wide_dot(to_centre, to_centre);
        if (height <= 0 || square > out_of_reach)
            continue;
        int32_t nearness = fixed_div(FIXED_ONE, fixed_root(square), FIXED(64));
        int32_t size = scene_unit_range(fixed_mul(sphere->radius, nearness));
        int32_t hidden = fixed_mul(fixed_mul(size, size), fixed_mul(height, nearness));
        light = fixed_mul(light, scene_unit_range(FIXED_ONE - hidden));
    }
    return light;
}

/* A square wave from -1 to 1 with a period of 2, whose edges are `blur` wide. */
PORTABLE int32_t scene_stripes(int32_t position, int32_t blur)
{
    int32_t phase = (position & (2 * FIXED_ONE - 1)) - FIXED_ONE;
    return fixed_div(max_int(phase, -phase) - FIXED_ONE / 2, blur, FIXED_ONE);
}

/* Large tiles, each a mosaic of small ones. Both fade out where a pixel would span several. */
PORTABLE void scene_floor(SceneHit *hit, int32_t blur)
{
    int32_t u = fixed_mul(hit->point.x, FIXED(0.80)) + fixed_mul(hit->point.z, FIXED(0.45));
    int32_t v = fixed_mul(hit->point.z, FIXED(0.80)) - fixed_mul(hit->point.x, FIXED(0.45));
    int32_t tiles = fixed_mul(scene_stripes(u, blur), scene_stripes(v, blur));
    int32_t mosaic = fixed_mul(scene_stripes(6 * u + FIXED(0.5), 6 * blur),
                               scene_stripes(6 * v + FIXED(0.5), 6 * blur));
    Vector dark = vector_of(FIXED(0.04), FIXED(0.07), FIXED(0.10));
    Vector light = vector_of(FIXED(0.72), FIXED(0.66), FIXED(0.56));
    Vector colour = vector_mix(dark, light, (FIXED_ONE + tiles) / 2);
    hit->normal = vector_of(0, FIXED_ONE, 0);
    hit->matte = vector_scale(colour, FIXED(0.88) + mosaic / 9);
    hit->mirror = vector_gray(FIXED(0.03));
}

PORTABLE void scene_sphere(SceneHit *hit, const Sphere *sphere)
{
    const int32_t step = FIXED_ONE / 255;
    Vector stored =
        vector_of(sphere->colour[0] * step, sphere->colour[1] * step, sphere->colour[2] * step);
    Vector colour = vector_mul(stored, stored);
    int32_t metal = sphere->metal * step;
    hit->normal = vector_unit(vector_sub(hit->point, sphere->centre));
    hit->matte = vector_scale(colour, FIXED_ONE - metal);
    hit->mirror = vector_mix(vector_gray(FIXED(0.035)), colour, metal);
}

/* `pixel` is the angle that one pixel spans. Returns false if the ray meets only the sky. */
PORTABLE bool scene_meet(const Scene *scene, SceneRay ray, int32_t pixel, SceneHit *hit)
{
    int32_t descent = -ray.direction.y;
    hit->distance = SCENE_HORIZON;
    if (descent > 0)
        hit->distance = fixed_div(max_int(ray.origin.y, 0), descent, SCENE_HORIZON);
    int sphere = scene_nearest(scene, ray, &hit->distance);
    if (hit->distance == SCENE_HORIZON)
        return false;
    hit->point = vector_add(ray.origin, vector_scale(ray.direction, hit->distance));
    if (sphere >= 0)
        scene_sphere(hit, &scene->spheres[sphere]);
    else
        scene_floor(hit, fixed_div(fixed_mul(hit->distance, pixel), 4 * descent, FIXED(64)));
    hit->point = vector_add(hit->point, vector_scale(hit->normal, SCENE_GAP));
    /* Every surface reflects more at a glancing angle. */
    int32_t glance = scene_power(FIXED_ONE + vector_dot(ray.direction, hit->normal), 2) / 3;
    hit->mirror = vector_mix(hit->mirror, vector_gray(FIXED_ONE), glance);
    hit->matte = vector_scale(hit->matte, FIXED_ONE - glance);
    return true;
}

/* The light that a surface sends back itself, the sun's highlight included. */
PORTABLE Vector scene_shade(const Scene *scene, const SceneHit *hit, Vector reflected)
{
    Vector sun_colour = vector_of(FIXED(1.25), FIXED(1.10), FIXED(0.88));
    Vector sky_colour = vector_of(FIXED(0.24), FIXED(0.29), FIXED(0.40));
    int32_t facing = max_int(vector_dot(hit->normal, scene_sun()), 0);
    Vector sun = vector_scale(sun_colour, facing ? scene_sunlight(scene, hit->point) : 0);
    Vector sky = vector_scale(sky_colour, scene_skylight(scene, hit));
    int32_t aim = vector_dot(reflected, scene_sun());
    int32_t highlight = 2 * scene_power(aim, 8) + scene_power(aim, 4) / 10;
    Vector scattered = vector_mul(hit->matte, vector_add(sky, vector_scale(sun, facing)));
    return vector_add(scattered, vector_scale(sun, highlight));
}

PORTABLE Vector scene_trace(const Scene *scene, SceneRay ray, int32_t pixel)
{
    Vector light = vector_gray(0);
    Vector weight = vector_gray(FIXED_ONE);
    SceneHit hit;
    for (int bounce = 0; bounce < SCENE_BOUNCES && scene_meet(scene, ray, pixel, &hit); bounce++) {
        int32_t approach = vector_dot(ray.direction, hit.normal);
        ray.origin = hit.point;
        ray.direction = vector_sub(ray.direction, vector_scale(hit.normal, 2 * approach));
        int32_t depth = hit.distance / (SCENE_HORIZON / FIXED_ONE);
        int32_t clarity = scene_power(FIXED_ONE - fixed_mul(depth, depth), 4);
        Vector seen = vector_mix(scene_haze(), scene_shade(scene, &hit, ray.direction), clarity);
        light = vector_add(light, vector_mul(weight, seen));
        weight = vector_mul(weight, vector_scale(hit.mirror, clarity));
        if (weight.x + weight.y + weight.z < FIXED(0.03))
            break;
    }
    return vector_add(light, vector_mul(weight, scene_sky(ray.direction)));
}

/* `right` and `up` are measured from the picture's centre, where its longer side is 1. */
PORTABLE SceneRay scene_camera(int32_t right, int32_t up)
{
    Vector ahead = vector_of(0, FIXED(-0.19), FIXED(1.07));
    Vector above = vector_of(0, FIXED(0.985), FIXED(0.171));
    Vector aim = vector_add(vector_add(ahead, vector_of(right, 0, 0)), vector_scale(above, up));
    SceneRay ray = {vector_of(0, FIXED(2.3), FIXED(-8)), vector_unit(aim)};
    return ray;
}

/* Light to a level, with a gamma of 2. */
PORTABLE uint8_t scene_level(int32_t light)
{
    return (uint8_t)((fixed_root((int64_t)light * FIXED_ONE) * 255 + FIXED_ONE / 2) >> FIXED_SHIFT);
}

PORTABLE void spheres_pixel(const Scene *scene, int x, int y, int width, int height, uint8_t *rgb)
{
    const int rows[SCENE_SAMPLES] = {3, 7, 1, 5};
    int side = max_int(width, height);
    Vector sum = vector_gray(0);
    for (int i = 0; i < SCENE_SAMPLES; i++) {
        /* In eighths of a pixel, on a turned grid: no two samples share a row or a column. */
        int right = 8 * x + 2 * i + 1 - 4 * width;
        int down = 8 * y + rows[i] - 4 * height;
        SceneRay ray = scene_camera(fixed_div(right, 8 * side, FIXED_ONE),
                                    fixed_div(-down, 8 * side, FIXED_ONE));
        Vector light = scene_trace(scene, ray, FIXED_ONE / side);
        sum = vector_add(sum, vector_of(scene_unit_range(light.x), scene_unit_range(light.y),
                                        scene_unit_range(light.z)));
    }
    rgb[0] = scene_level(sum.x / SCENE_SAMPLES);
    rgb[1] = scene_level(sum.y / SCENE_SAMPLES);
    rgb[2] = scene_level(sum.z / SCENE_SAMPLES);
}
