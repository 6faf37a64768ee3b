/* This arranges the spheres that the spheres stage draws. */
#pragma once

#include "ops/spheres.h"

BEGIN_C_API

/* Sets out `count` spheres, up to MAX_SPHERES, on the floor. One seed always gives one scene. */
void scene_arrange(Scene *scene, int count, uint32_t seed);

END_C_API
