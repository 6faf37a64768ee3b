#include "ops/op.h"

const char *op_name(OpKind kind)
{
    static const char *const names[OP_KIND_COUNT] = {
        [OP_TABLE] = "table",     [OP_MATRIX] = "matrix",       [OP_LEVELS] = "levels",
        [OP_FLATTEN] = "flatten", [OP_COMPOSITE] = "composite", [OP_SEPARABLE] = "separable",
        [OP_BOX] = "box",         [OP_STENCIL] = "stencil",     [OP_MEDIAN] = "median",
        [OP_DIFFUSE] = "diffuse", [OP_RESAMPLE] = "resample",   [OP_REORIENT] = "reorient",
        [OP_CANVAS] = "canvas",   [OP_WARP] = "warp",           [OP_SPHERES] = "spheres",
    };
    return names[kind];
}
