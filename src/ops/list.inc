/* Every op, as OP(kind, name, describe, record, traits). `describe` lays out its passes on the CPU,
 * `record` records its launches on the GPU, and the traits are those of OpTrait in op.h. */
OP(OP_TABLE, "table", describe_table, record_table,
   TRAIT_POINTWISE | TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_MATRIX, "matrix", describe_matrix, record_matrix,
   TRAIT_POINTWISE | TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_COLOUR, "colour", describe_colour, record_colour,
   TRAIT_POINTWISE | TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_LEVELS, "levels", describe_levels, record_levels,
   TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_FLATTEN, "flatten", describe_flatten, record_flatten,
   TRAIT_POINTWISE | TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_COMPOSITE, "composite", describe_composite, record_composite, TRAIT_KEEPS_GEOMETRY)
OP(OP_SEPARABLE, "separable", describe_separable, record_separable,
   TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_BOX, "box", describe_box, record_box, TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_STENCIL, "stencil", describe_stencil, record_stencil, TRAIT_KEEPS_GEOMETRY)
OP(OP_MEDIAN, "median", describe_median, record_median,
   TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_DIFFUSE, "diffuse", describe_diffuse, record_diffuse,
   TRAIT_KEEPS_GEOMETRY | TRAIT_COMMUTES_WITH_TURN)
OP(OP_RESAMPLE, "resample", describe_resample, record_resample, TRAIT_COMMUTES_WITH_TURN)
OP(OP_REORIENT, "reorient", describe_reorient, record_reorient, TRAIT_ONLY_MOVES_PIXELS)
OP(OP_CANVAS, "canvas", describe_canvas, record_canvas,
   TRAIT_COMMUTES_WITH_TURN | TRAIT_ONLY_MOVES_PIXELS)
OP(OP_WARP, "warp", describe_warp, record_warp, 0)
OP(OP_SPHERES, "spheres", describe_spheres, record_spheres, TRAIT_SOURCE)
