#pragma once

#include "reference.h"
#include "rng.h"

/* Progressive scans that give every bit of every coefficient, in any order that is valid. */
Script draw_script(Rng *rng, int components);
