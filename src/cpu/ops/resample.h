/* Resampling runs as up to four passes. This names them, for the plain C and for its AVX2 twins. */
#pragma once

#include "cpu/ops/ops.h"

typedef enum {
    RESAMPLE_PICK, /* the nearest pixel, or with no axis to change a copy */
    RESAMPLE_PREMULTIPLY,
    RESAMPLE_ACROSS,
    RESAMPLE_DOWN,
    RESAMPLE_UNPREMULTIPLY,
} ResampleStep;

ResampleStep resample_step(const Pass *pass);

static inline const int32_t *axis_weights(const ResampleAxis *axis, int output)
{
    return axis->weights + (size_t)output * (size_t)axis->taps;
}

/* Runs any step but the pick, for a picture with alpha. */
void resample_with_alpha(const Pass *pass, const Band *band);
