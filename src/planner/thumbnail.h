/* The plan that shrinks a result to the thumbnail that its perceptual hash is made from. */
#pragma once

#include "ops/op.h"
#include "planner/cache.h"

/* It reads all of a picture of that shape, and lasts until plan_release. */
const Plan *thumbnail_plan(Cache *cache, Shape shape, Error *err);
