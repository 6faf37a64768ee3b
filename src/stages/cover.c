/* The stages that scale a picture until it covers a box, and cut off what is over. */
#include <math.h>

#include "planner/planner.h"
#include "stages/gravity.h"
#include "stages/params.h"
#include "stages/setup.h"

typedef struct {
    Size size;
    Filter filter;
    Gravity gravity;
    int step;
} CoverArgs;

static bool takes_nearest(const void *args)
{
    return ((const CoverArgs *)args)->filter == FILTER_NEAREST;
}

/* The geometry follows Pillow's to the last bit. */
static bool cover_box(const CoverArgs *cover, int64_t box_width, int64_t box_height,
                      Planner *planner)
{
    Shape shape = planner->shape;
    double has = (double)shape.width / shape.height;
    double wants = (double)box_width / (double)box_height;
    double width = has > wants ? wants * shape.height : shape.width;
    double height = has < wants ? shape.width / wants : shape.height;
    double left = gravity_start(cover->gravity.x, width, shape.width);
    double top = gravity_start(cover->gravity.y, height, shape.height);
    return planner_resample(planner, (Resampling){.width = box_width,
                                                  .height = box_height,
                                                  .left = left,
                                                  .top = top,
                                                  .right = left + width,
                                                  .bottom = top + height,
                                                  .filter = cover->filter});
}

static const Param cover_params[] = {
    SIZE_PARAM(CoverArgs, param_size, "the box"),
    FILTER_PARAM(CoverArgs),
    GRAVITY_PARAM(CoverArgs, param_focus, "the part to keep"),
};

static bool plan_cover(const void *args, Planner *planner)
{
    const CoverArgs *cover = args;
    return cover_box(cover, cover->size.width, cover->size.height, planner);
}

const Stage stage_cover = {
    .name = "cover",
    .summary = "scale and cut to fill a box",
    .description =
        "Scales, up or down, until the picture covers the box, and cuts off what is over, as "
        "Pillow's ImageOps.fit does. It keeps the centre, or the side that the gravity names. A "
        "focus is kept as near the middle as the picture allows.",
    .example = "cover:120x120",
    .synonyms = "fill square smartcrop",
    STAGE_PARAMS(cover_params, CoverArgs),
    .plan = plan_cover,
    .only_moves_pixels = takes_nearest,
};

static const Param bucket_params[] = {
    SIZE_PARAM(CoverArgs, param_size, "gives the area that no bucket passes"),
    FILTER_PARAM(CoverArgs),
    {.name = "step",
     .placeholder = "N",
     .type = &param_integer,
     .at = offsetof(CoverArgs, step),
     .min = 1,
     .max = MAX_SIDE,
     .keyed = true,
     .fallback = "64",
     .help = "what both sides are multiples of"},
    GRAVITY_PARAM(CoverArgs, param_focus, "the part to keep"),
};

/* In steps. */
typedef struct {
    int64_t longer, shorter;
} Bucket;

/* In squares whose side is a step. */
static int64_t bucket_area(const CoverArgs *args)
{
    return (int64_t)args->size.width * args->size.height / args->step / args->step;
}

static double misfit(Bucket bucket, double ratio)
{
    double quotient = (double)bucket.longer / (double)bucket.shorter / ratio;
    return fmax(quotient, 1 / quotient);
}

/* A size is a bucket if one of its sides cannot grow within the area. So the long sides that go
 * with a short one are those for which the next short side would be too much. */
static Bucket nearest_bucket(int64_t area, double ratio)
{
    Bucket best = {area, 1};
    for (int64_t shorter = 1; shorter * shorter <= area; shorter++) {
        int64_t least = area / (shorter + 1) + 1, most = area / shorter;
        for (int up = 0; up < 2; up++) {
            int64_t wanted = (int64_t)((double)shorter * ratio) + up;
            int64_t longer = wanted < least ? least : wanted;
            Bucket bucket = {longer > most ? most : longer, shorter};
            if (misfit(bucket, ratio) < misfit(best, ratio))
                best = bucket;
        }
    }
    return best;
}

static bool prepare_bucket(void *args, Setup *setup, Error *err)
{
    const CoverArgs *bucket = args;
    if (bucket_area(bucket) > 0)
        return true;
    error_set(err, ERR_USAGE, "%dx%d has no room for sides that are multiples of %d",
              bucket->size.width, bucket->size.height, bucket->step);
    return setup_blame(setup, "step");
}

static bool plan_bucket(const void *args, Planner *planner)
{
    const CoverArgs *cover = args;
    const int width = planner->shape.width, height = planner->shape.height;
    double ratio = (double)max_int(width, height) / min_int(width, height);
    Bucket bucket = nearest_bucket(bucket_area(cover), ratio);
    int64_t longer = bucket.longer * cover->step, shorter = bucket.shorter * cover->step;
    return width >= height ? cover_box(cover, longer, shorter, planner)
                           : cover_box(cover, shorter, longer, planner);
}

const Stage stage_bucket = {
    .name = "bucket",
    .summary = "cover the nearest shape of about this area",
    .description =
        "Sorts pictures into the aspect ratio buckets that diffusion trainers use. A bucket's "
        "sides are multiples of the step, and it is the largest within the area of WxH for its "
        "width or for its height. The picture covers the one whose shape is nearest its own, by "
        "their quotient. No side is capped: put require before it to drop strips.",
    .example = "bucket:128x128,step=32",
    .synonyms = "buckets bucketing",
    STAGE_PARAMS(bucket_params, CoverArgs),
    .prepare = prepare_bucket,
    .plan = plan_bucket,
    .only_moves_pixels = takes_nearest,
};
