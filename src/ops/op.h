/* The primitive ops that stages plan and back ends run. Each is defined in integers, so every
 * back end writes the same bytes; the plain C in src/cpu is the specification.
 *
 * R(x, n) is (x + 2^(n-1)) >> n. Where an op mixes neighbours and gives alpha 0, colour is 0.
 * Colour is weighed by alpha in one of two ways:
 *   averaged  alpha is filtered too, and colour is the filtered colour * alpha divided by it;
 *   stand-in  alpha stays, and a neighbour n of the centre c counts as c + w * (n - c), where
 *             w = min(n's alpha, c's alpha) / c's alpha. This suits weights of either sign. */
#pragma once

#include "core/image.h"

BEGIN_C_API

typedef enum {
#define OP(kind, name, describe, record, traits) kind,
#include "ops/list.inc"
#undef OP
    OP_KIND_COUNT
} OpKind;

typedef enum { BORDER_REFLECT, BORDER_CLAMP } Border;

/* Looks colour up, and copies alpha. An op that keeps the channels has one table, levels[0], which
 * serves every colour; the other two are ignored. Only gray to colour has a table for each. */
typedef struct {
    uint8_t levels[3][256];
} TableOp;

enum { MATRIX_SHIFT = 16 };

/* out[c] = clamp(R(sum of weights[c][k] * in[k] + offsets[c], MATRIX_SHIFT)), over all channels,
 * alpha too. The sums fit int32. */
typedef struct {
    int32_t weights[4][4], offsets[4];
} MatrixOp;

/* Takes RGB from a profile's colour space to sRGB, and copies alpha. It has either curves or a
 * grid, which ops/colour.h defines. With curves, each level becomes a light, and out[c] = the level
 * of clamp(R(sum of weights[c][k] * light[k], LIGHT_SHIFT)). The sums fit int32. */
typedef struct {
    const struct ColourCurves *curves;
    const struct ColourGrid *grid;
    int32_t weights[3][3];
} ColourOp;

typedef enum { LEVELS_STRETCH, LEVELS_OTSU } LevelsRule;

/* A table made from the histogram of the colour samples whose alpha is above 0. */
typedef struct {
    LevelsRule rule;
    uint32_t cut_per_million; /* stretch: the share of samples given up at each end */
} LevelsOp;

/* Drops alpha: out = (c * a + background * (255 - a) + 127) / 255. */
typedef struct {
    uint8_t background[3];
} FlattenOp;

/* Lays `picture`, which has the input's colours and alpha, over the input with its corner at
 * (x, y). It may overhang. */
typedef struct {
    Image picture;
    int x, y;
} CompositeOp;

enum { MAX_FILTER_SIZE = 255 };

/* Filters with the same symmetric taps, which sum to 256, along one axis or both, and rounds once
 * at the end. Alpha: averaged. */
typedef struct {
    int size; /* odd */
    bool along_x, along_y;
    Border border;
    /* Above 0, an unsharp mask: colour = clamp(c + R(sharpen * (c - filtered), 8)), where
     * `filtered` is the rounded colour, or c if its alpha rounds to 0. Alpha stays. */
    int32_t sharpen;
    uint16_t taps[MAX_FILTER_SIZE];
} SeparableOp;

/* The rounded mean of a rectangle with odd sides. Alpha: averaged. */
typedef struct {
    int size_x, size_y;
    Border border;
    /* For gray: 255 where c > mean - offset, and 0 elsewhere. Alpha stays. */
    bool thresholds;
    int offset;
} BoxOp;

enum { MAX_STENCIL_SIZE = 15, STENCIL_SHIFT = 16 };

typedef enum {
    STENCIL_AVERAGE,  /* weights of 0 or more that sum to 1, and no offset. Alpha: averaged */
    STENCIL_LINEAR,   /* any weights. Alpha: stand-in */
    STENCIL_GRADIENT, /* gray only: the rounded length of Sobel's 3x3. Alpha: stand-in */
} StencilRule;

/* clamp(R(sum of weight * sample + offset, STENCIL_SHIFT)), summed in int64, with a reflected
 * border. The gradient is 3x3 and has no weights here. */
typedef struct {
    StencilRule rule;
    int width, height; /* odd */
    int32_t offset;
    int32_t weights[MAX_STENCIL_SIZE * MAX_STENCIL_SIZE]; /* `width` to a row */
} StencilOp;

enum { MAX_MEDIAN_SIZE = 15 };

/* Each channel's median over a square, with a clamped border. With alpha, a colour is the lowest
 * value at or below which lies more than half of the square's alpha. */
typedef struct {
    int size; /* odd */
} MedianOp;

enum { DIFFUSE_SHIFT = 20 };

/* Jacobi steps on int32 samples scaled by 2^DIFFUSE_SHIFT, with a clamped border:
 * c += R(rate * (up + down + left + right - 4c), 32). Alpha: stand-in. */
typedef struct {
    int steps;
    int32_t rate; /* up to 2^30, which is a quarter */
    int hold;     /* samples that start at or above it never change; 256 holds none */
} DiffuseOp;

enum { RESAMPLE_SHIFT = 22 };

/* Output i weighs the `taps` inputs from first[i] on. Short windows are padded with zero weights,
 * so that all lie inside the picture, and `first` never decreases. A window's weights sum to about
 * 1, and their magnitudes to less than 1.9. */
typedef struct {
    int taps; /* 0: this axis is left as it is */
    const int32_t *first;
    const int32_t *weights; /* `taps` to an output */
    /* Unless it is 0, no other tables ever have this number, and the weights follow `first`. */
    uint64_t serial;
} ResampleAxis;

/* Pillow's two passes, with bytes between them; with alpha, 20-bit premultiplied samples. */
typedef struct {
    ResampleAxis x, y;
    bool vertical_first;
    bool nearest; /* copies the pixel at `first`; `taps` is 1 or 0 and there are no weights */
} ResampleOp;

/* Output (x, y) reads input (x, y), or (y, x) if transposed, counted from the input's right or
 * bottom edge where mirrored. */
typedef struct {
    bool transpose, mirror_x, mirror_y;
} ReorientOp;

/* Puts the input's corner at (x, y) of an output filled with `fill`. It crops where it overhangs.
 */
typedef struct {
    int x, y;
    uint8_t fill[4];
} CanvasOp;

/* Output (x, y) reads the input at u = (u0 + x * du_dx + y * du_dy) / 2^32, and v likewise, where
 * whole numbers are pixels' centres. Bilinear on the top 8 bits of each fraction, rounded once;
 * pixels outside the input are `fill`. Alpha: averaged. */
typedef struct {
    int64_t u0, du_dx, du_dy;
    int64_t v0, dv_dx, dv_dy;
    uint8_t fill[4];
} WarpOp;

/* Ray-traces an RGB picture and reads no input. */
typedef struct {
    const struct Scene *scene;
} SpheresOp;

/* Ops start as all zeros, padding included, so that equal parameters compare equal as bytes.
 * What they point to lives as long as their plan. */
typedef struct {
    OpKind kind;
    int stage; /* never decreases along a plan, so that a ragged batch can keep in step */
    Shape in, out;
    union {
        TableOp table;
        MatrixOp matrix;
        ColourOp colour;
        LevelsOp levels;
        FlattenOp flatten;
        CompositeOp composite;
        SeparableOp separable;
        BoxOp box;
        StencilOp stencil;
        MedianOp median;
        DiffuseOp diffuse;
        ResampleOp resample;
        ReorientOp reorient;
        CanvasOp canvas;
        WarpOp warp;
        SpheresOp spheres;
    };
} Op;

/* All that happens to one picture. It never changes once made, so threads may share it. */
typedef struct {
    DecodeRequest decode;
    Shape decoded; /* what `decode` gives; all zeros if the first op is a source */
    Shape result;
    const Op *ops;
    int op_count; /* may be 0 */
    /* Takes a point of the upright picture at its full size to its place in the result. */
    Transform transform;
    /* The result is the upright picture, sample for sample. It is false where the planner cannot
     * tell, as for a pad that a later crop cuts off again. */
    bool keeps_pixels;
    bool becomes_srgb; /* the result is sRGB, though the source is in another colour space */
    /* What the CPU would take for the ops. Every picture is weighed by these, on a lane too. */
    size_t cpu_memory;
    double cpu_seconds;
} Plan;

/* What may be assumed of an op. One that does not declare a trait lacks it, which may cost speed
 * but never changes a result. */
typedef enum {
    /* An output pixel depends on the input pixel at its place and on nothing else, not even on that
     * place. The op can therefore run on a cropped or a reduced picture. */
    TRAIT_POINTWISE = 1 << 0,
    /* What the picture shows stays where it is. Any other op but a source has to say how it moves
     * points, in planner/transform.c. */
    TRAIT_KEEPS_GEOMETRY = 1 << 1,
    /* It gives the same pixels before a quarter turn or a mirroring as after it. If it has values
     * for each axis, move_before_turn in planner/simplify.c has to exchange them. */
    TRAIT_COMMUTES_WITH_TURN = 1 << 2,
    /* Every output pixel is a copy of an input pixel, or a constant fill. */
    TRAIT_ONLY_MOVES_PIXELS = 1 << 3,
    /* It makes its own picture, and reads no input. */
    TRAIT_SOURCE = 1 << 4,
} OpTrait;

const char *op_name(OpKind kind);
/* Whether every op of this kind has the trait. */
bool op_kind_has(OpKind kind, OpTrait trait);
/* Whether this op has it, by its kind or by its parameters. */
bool op_has(const Op *op, OpTrait trait);

END_C_API
