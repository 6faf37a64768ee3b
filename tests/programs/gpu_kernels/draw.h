/* Seeded draws of shapes, pictures and ops, which favour the cases that break kernels. */
#pragma once

#include "../../rng.h"
#include "ops/op.h"

BEGIN_C_API

/* Zeroed memory of just this size, which lasts until release_all. Aborts if there is none. */
void *take(size_t size);
void release_all(void);

Shape draw_shape(Rng *rng, int channels);
/* A picture with packed rows. */
Image take_image(Shape shape);
/* A picture at any address and stride, whose memory ends with its last pixel. */
Image draw_picture(Rng *rng, Shape shape);

bool op_accepts(OpKind kind, int channels);
/* Ops drawn from equal `constants` differ only in what depends on their pictures. */
Op draw_op(OpKind kind, Shape in, Rng constants, Rng *rng);
void draw_colour(ColourOp *op, Rng *constants);
void draw_resample(Op *op, Rng *constants, Rng *rng);

END_C_API
