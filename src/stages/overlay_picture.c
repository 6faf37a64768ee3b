/* The work is planned as any picture's is, and run by the CPU back end. */
#include "stages/overlay_picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/codec.h"
#include "cpu/cpu.h"
#include "planner/plan.h"

/* `rest` is the Image of the rows that are still to be moved. */
static Image take_rows(void *rest, int count)
{
    Image *image = rest;
    Image rows = image_band(image, 0, count);
    *image = image_band(image, count, image->shape.height - count);
    return rows;
}

static void copy_rows(const Image *from, const Image *to)
{
    for (int y = 0; y < to->shape.height; y++)
        memcpy(image_row(to, y), image_row(from, y), (size_t)shape_row_bytes(to->shape));
}

static bool read_rows(void *rest, const Image *rows, Error *err)
{
    (void)err;
    Image from = take_rows(rest, rows->shape.height);
    copy_rows(&from, rows);
    return true;
}

static bool write_rows(void *rest, const Image *rows, Error *err)
{
    (void)err;
    Image to = take_rows(rest, rows->shape.height);
    copy_rows(rows, &to);
    return true;
}

static bool decode_some(void *codec, const Image *rows, Error *err)
{
    return decode_rows(codec, rows, err);
}

/* Runs a plan into `result`, and releases it. NULL stands for one that could not be made. */
static bool run(const Plan *plan, RowStream source, Image result, Error *err)
{
    CpuLane *lane = plan ? cpu_lane_create(NULL, err) : NULL;
    RowStream sink = {write_rows, &result};
    bool done = lane && cpu_run(lane, plan, source, sink, NULL, err);
    cpu_lane_destroy(lane);
    plan_release(plan);
    return done;
}

static bool allocate(Image *picture, Shape shape, Error *err)
{
    picture->shape = shape;
    picture->stride = (size_t)shape_row_bytes(shape);
    picture->pixels = calloc((size_t)shape.height, picture->stride);
    return picture->pixels || error_out_of_memory(err);
}

static bool decode(Codec *codec, Bytes file, Planner *planner, Image *picture)
{
    Error *err = planner->err;
    Probe probe;
    Warnings warnings = {0};
    if (!codec_probe(codec, file, &probe, &warnings, err))
        return false;
    Shape stored = probe.shape;
    DecodeRequest whole = {.reduction = 1, .region = {0, 0, stored.width, stored.height}};
    CacheKey key = {.owner = picture, .data = &stored, .size = sizeof stored};
    planner->shape = stored;
    return planner_upright(planner, probe.orientation) &&
           planner_convert(planner, colour_count(stored.channels), true) &&
           allocate(picture, planner->shape, err) &&
           decode_start(codec, &probe, &whole, &warnings, err) &&
           run(planner_finish(planner, stored, false, key), (RowStream){decode_some, codec},
               *picture, err) &&
           decode_finish(codec, err);
}

/* A black or white logo is often saved as RGBA, and should not make gray pictures colour. */
static void drop_unused_colours(Image *picture)
{
    if (picture->shape.channels != 4)
        return;
    size_t count = (size_t)shape_pixels(picture->shape);
    uint8_t *pixels = picture->pixels;
    for (const uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4)
        if (pixel[3] && (pixel[0] != pixel[1] || pixel[1] != pixel[2]))
            return;
    for (size_t i = 0; i < count; i++) {
        pixels[2 * i] = pixels[4 * i];
        pixels[2 * i + 1] = pixels[4 * i + 3];
    }
    picture->shape.channels = 2;
    picture->stride /= 2;
}

bool overlay_load(Setup *setup, const char *name, Image *picture, Error *err)
{
    const PipelineParams *params = setup->params;
    ReadOptions options = {.max_pixels = params->max_pixels, .to_srgb = params->to_srgb};
    Planner planner = {.err = err, .cache = setup->cache, .max_pixels = params->max_pixels};
    Buffer file = {0};
    Codec *codec = setup_read_file(setup, name, &file, err) ? codec_create(&options, err) : NULL;
    bool loaded = codec && (decode(codec, buffer_bytes(&file), &planner, picture) ||
                            error_prefix(err, "%s", name));
    codec_destroy(codec);
    planner_free(&planner);
    buffer_free(&file);
    if (loaded)
        drop_unused_colours(picture);
    return loaded;
}

static Image image_region(const Image *image, Rect region)
{
    Image part = image_band(image, region.y, region.height);
    part.pixels += (size_t)region.x * (size_t)image->shape.channels;
    part.shape.width = region.width;
    return part;
}

bool overlay_convert(const Planner *host, const Image *picture, OverlayPart part,
                     const Image *result)
{
    Planner planner = {.shape = picture->shape,
                       .err = host->err,
                       .cache = host->cache,
                       .max_pixels = host->max_pixels};
    CacheKey key = {.owner = picture->pixels, .data = &part, .size = sizeof part};
    bool planned = planner_resize(&planner, part.whole.width, part.whole.height, FILTER_LANCZOS) &&
                   planner_crop(&planner, part.rect) &&
                   planner_convert(&planner, colour_count(part.whole.channels), true);
    const Plan *plan = planned ? planner_finish(&planner, picture->shape, false, key) : NULL;
    planner_free(&planner);
    if (!plan)
        return false;
    Image rest = image_region(picture, plan->decode.region);
    return run(plan, (RowStream){read_rows, &rest}, *result, host->err);
}

void overlay_fade(const Image *picture, double opacity)
{
    int channels = picture->shape.channels;
    for (int y = 0; opacity < 1 && y < picture->shape.height; y++) {
        uint8_t *row = image_row(picture, y);
        for (int i = channels - 1; i < shape_row_bytes(picture->shape); i += channels)
            row[i] = (uint8_t)lrint(row[i] * opacity);
    }
}
