/* A stage adds its ops to a Planner, as if each would run just as it is given. planner_finish then
 * finds a cheaper way to the same pixels, and makes the plan. */
#pragma once

#include "codec/colour/space.h"
#include "codec/palette/indexed.h"
#include "planner/axis.h"

/* An op that is still being planned. */
typedef struct {
    Op op;
    AxisSpec x, y;   /* a resample's tables are made last, when it is known what they cover */
    bool may_reduce; /* a resample that may leave part of its shrinking to the decoder */
    bool undoes_orientation; /* the turn that makes the stored picture upright */
    const void *held[2];     /* the cached values that the op points into */
} Step;

typedef struct Planner {
    Shape shape;       /* of the picture so far */
    ColourSpace space; /* likewise */
    bool becomes_srgb; /* it began in another */
    int label_depth;   /* the bits of a sample, if they are as stored */
    /* If the samples are indices that stand for colours. It has all that the stages paint. */
    const Palette *palette;
    Error *err;
    Cache *cache;
    uint64_t max_pixels;
    int stage;       /* the position being planned; after a failure, the one at fault */
    bool may_reduce; /* for the steps added now */
    int defers_past; /* a conversion to sRGB may wait until this stage has shrunk the picture; or 0
                      */
    const struct Finding *finding; /* that stage's, if it has looked at the picture */
    Step next;
    Step *steps;
    int step_count, capacity;
} Planner;

/* In sRGB. */
typedef struct {
    uint8_t red, green, blue, alpha;
} Colour;

/* A part of the picture, in pixels from its top left corner, and the size to bring it to. */
typedef struct {
    int64_t width, height;
    double left, top, right, bottom;
    Filter filter;
} Resampling;

/* A blank op that keeps the shape. Fill it in, and then call planner_add. */
Op *planner_begin(Planner *planner, OpKind kind);
bool planner_add(Planner *planner);
/* Hands the op that was begun a cached value that it points into, to release with its plan. */
void planner_hold(Planner *planner, const void *value);
/* Fails, naming the limit, if a picture may not be this large. */
bool planner_allows(Planner *planner, int64_t width, int64_t height);

/* Looks every colour up in the same table. */
bool planner_table(Planner *planner, const uint8_t levels[256]);
/* Replaces indices with the colours of planner->palette. */
bool planner_expand_palette(Planner *planner);
/* Converts to 1 or 3 colours, and adds opaque alpha if `needs_alpha`. Alpha is never dropped. */
bool planner_convert(Planner *planner, int colours, bool needs_alpha);
/* Gives the picture the channels that `colour` needs, and writes `colour` to `pixel` in that
 * layout and in the picture's colour space. */
bool planner_admit(Planner *planner, Colour colour, uint8_t pixel[4]);
/* Says that the samples are sRGB from here on, as after a stage that replaces every colour. */
void planner_assume_srgb(Planner *planner);
bool planner_flatten(Planner *planner, Colour background);
/* `part` lies within the picture. */
bool planner_crop(Planner *planner, Rect part);
bool planner_reorient(Planner *planner, ReorientOp turn);
/* Undoes an EXIF orientation. */
bool planner_upright(Planner *planner, int orientation);
bool planner_resample(Planner *planner, Resampling resampling);
/* Resamples the whole picture. */
bool planner_resize(Planner *planner, int64_t width, int64_t height, Filter filter);

/* The plan for a picture of shape `stored`, or with `luma` for its luma alone. It is published
 * under `key` and held until plan_release. NULL on failure. */
const Plan *planner_finish(Planner *planner, Shape stored, bool luma, CacheKey key);
void planner_free(Planner *planner);

/* The luma of red, green and blue, scaled by MATRIX_ONE. */
enum { MATRIX_ONE = 1 << MATRIX_SHIFT };
extern const int32_t luma_weights[3];
