/* Seeded JPEGs, damage to them, and requests. */
#pragma once

#include "reference.h"
#include "rng.h"

/* No side is longer than `max_side`. */
Shape draw_shape(Rng *rng, int max_side);
void draw_picture(Rng *rng, const Image *image);
/* Repeats one block of noise over a part of the picture. */
void draw_pattern(Rng *rng, const Image *image);
File draw_file(Rng *rng, int max_side, bool is_progressive);
/* Changes the file from byte `scan_at` on, and leaves at least one there. */
void draw_damage(Rng *rng, File *file, size_t scan_at);
DecodeRequest draw_request(Rng *rng, Shape shape);
int draw_quality(Rng *rng);
