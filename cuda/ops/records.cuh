/* Each op's half of ops_record. The works are at least one, and share a launch. */
#pragma once

#include "ops.cuh"

bool record_table(Batch *batch, const OpWork *works, int count);
bool record_matrix(Batch *batch, const OpWork *works, int count);
bool record_levels(Batch *batch, const OpWork *works, int count);
bool record_flatten(Batch *batch, const OpWork *works, int count);
bool record_composite(Batch *batch, const OpWork *works, int count);
bool record_separable(Batch *batch, const OpWork *works, int count);
bool record_box(Batch *batch, const OpWork *works, int count);
bool record_stencil(Batch *batch, const OpWork *works, int count);
bool record_median(Batch *batch, const OpWork *works, int count);
bool record_diffuse(Batch *batch, const OpWork *works, int count);
bool record_resample(Batch *batch, const OpWork *works, int count);
bool record_reorient(Batch *batch, const OpWork *works, int count);
bool record_canvas(Batch *batch, const OpWork *works, int count);
bool record_warp(Batch *batch, const OpWork *works, int count);
bool record_spheres(Batch *batch, const OpWork *works, int count);

/* record_warp, with the choice that it makes left to the caller, so that both can be measured. */
bool record_warp_reading(Batch *batch, const OpWork *works, int count, bool through_textures);

/* The cases that some of those leave to other files. */
bool record_opaque_gradient(Batch *batch, const OpWork *works, int count);
bool record_small_median(Batch *batch, const OpWork *works, int count); /* 3 or 5, and no alpha */
bool record_nearest(Batch *batch, const OpWork *works, int count);
bool record_premultiplied_resample(Batch *batch, const OpWork *works, int count);
