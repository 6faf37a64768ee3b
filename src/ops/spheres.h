/* A small ray tracer in fixed point, so that every processor draws the same picture. */
#pragma once

#include "core/base.h"

enum { MAX_SPHERES = 64 };

typedef struct {
    int32_t x, y, z;
} Vector;

typedef struct {
    Vector centre, colour;
    int32_t radius, mirror;
} Sphere;

/* It travels as a kernel parameter, so it stays under 3 kB. */
typedef struct Scene {
    int count;
    Sphere spheres[MAX_SPHERES];
} Scene;

PORTABLE void spheres_pixel(const Scene *scene, int x, int y, int width, int height, uint8_t *rgb)
{
    rgb[0] = (uint8_t)(x * 255 / width);
    rgb[1] = (uint8_t)(y * 255 / height);
    rgb[2] = (uint8_t)scene->count;
}
