/* The work is planned as any picture's is, and run by the CPU back end. */
#include "stages/overlay_picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/codec.h"
#include "cpu/cpu.h"
#include "planner/plan.h"

/* It has no padding. */
typedef struct {
    Key contents;
    double opacity;
} FileKey;

/* A value in the pipeline's cache. The stages hold it for good, and it goes with the cache. */
struct OverlayFile {
    Image picture; /* first, so that holding it holds the file */
    FileKey key;
    ColourSpace space;
    Buffer gray, rgb; /* the space's profiles */
};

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

static void fade(const Image *picture, double opacity)
{
    int channels = picture->shape.channels;
    for (int y = 0; opacity < 1 && y < picture->shape.height; y++) {
        uint8_t *row = image_row(picture, y);
        for (int i = channels - 1; i < shape_row_bytes(picture->shape); i += channels)
            row[i] = (uint8_t)lrint(row[i] * opacity);
    }
}

static bool keep_space(Codec *codec, const Probe *probe, OverlayFile *file, Error *err)
{
    if (!codec_colour_space(codec, probe, &file->space, err) ||
        !buffer_append_bytes(&file->gray, file->space.gray, err) ||
        !buffer_append_bytes(&file->rgb, file->space.rgb, err))
        return false;
    file->space.gray = buffer_bytes(&file->gray);
    file->space.rgb = buffer_bytes(&file->rgb);
    return true;
}

static bool decode(Codec *codec, Bytes contents, Planner *planner, OverlayFile *file)
{
    Error *err = planner->err;
    Image *picture = &file->picture;
    Probe probe;
    Warnings warnings = {0};
    if (!codec_probe(codec, contents, &probe, &warnings, err) ||
        !keep_space(codec, &probe, file, err))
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

static bool fill_file(Setup *setup, Bytes contents, OverlayFile *file, Error *err)
{
    ReadOptions options = {.max_pixels = setup->params->max_pixels};
    Planner planner = {.err = err, .cache = setup->cache, .max_pixels = options.max_pixels};
    Codec *codec = codec_create(&options, err);
    bool decoded = codec && decode(codec, contents, &planner, file);
    codec_destroy(codec);
    planner_free(&planner);
    if (!decoded)
        return false;
    drop_unused_colours(&file->picture);
    fade(&file->picture, file->key.opacity);
    return true;
}

static void drop_file(void *value)
{
    OverlayFile *file = value;
    free(file->picture.pixels);
    buffer_free(&file->gray);
    buffer_free(&file->rgb);
}

static CacheKey file_key(const FileKey *key)
{
    static const char owner;
    return (CacheKey){.owner = &owner, .data = key, .size = sizeof *key};
}

static const OverlayFile *shared_file(Setup *setup, Bytes contents, double opacity, Error *err)
{
    FileKey key = {key_of_bytes(contents), opacity};
    const OverlayFile *found = cache_find(setup->cache, file_key(&key));
    if (found)
        return found;
    OverlayFile *file = cache_allocate(file_key(&key), sizeof *file, drop_file, err);
    if (!file)
        return NULL;
    *file = (OverlayFile){.key = key};
    if (fill_file(setup, contents, file, err))
        return cache_publish(setup->cache, file);
    cache_discard(file);
    return NULL;
}

const OverlayFile *overlay_load(Setup *setup, const char *name, double opacity, Error *err)
{
    Buffer contents = {0};
    const OverlayFile *file = NULL;
    if (setup_read_file(setup, name, &contents, err)) {
        file = shared_file(setup, buffer_bytes(&contents), opacity, err);
        if (!file)
            error_prefix(err, "%s", name);
    }
    buffer_free(&contents);
    return file;
}

Shape overlay_shape(const OverlayFile *file)
{
    return file->picture.shape;
}

/* Room in the cache for a picture with packed rows. */
static Image *allocate_shared(CacheKey key, Shape shape, Error *err)
{
    size_t stride = (size_t)shape_row_bytes(shape);
    size_t size = size_add(sizeof(Image), size_mul(stride, (size_t)shape.height));
    Image *picture = cache_allocate(key, size, NULL, err);
    if (picture)
        *picture = (Image){.pixels = (uint8_t *)(picture + 1), .stride = stride, .shape = shape};
    return picture;
}

const Image *overlay_whole(Planner *planner, const OverlayFile *file, int channels)
{
    const ColourSpace *space = &planner->space;
    if (key_equal(space->key, file->space.key))
        return cache_find(planner->cache, file_key(&file->key));

    const uint64_t wanted[] = {space->key.low, space->key.high, (uint64_t)channels};
    CacheKey key = {.owner = file, .data = wanted, .size = sizeof wanted};
    const Image *found = cache_find(planner->cache, key);
    if (found)
        return found;
    Shape shape = {file->picture.shape.width, file->picture.shape.height, channels};
    Image *picture = allocate_shared(key, shape, planner->err);
    if (!picture)
        return NULL;
    if (space_convert(&file->space, &file->picture, space, picture, planner->err))
        return cache_publish(planner->cache, picture);
    cache_discard(picture);
    return NULL;
}

static Image image_region(const Image *image, Rect region)
{
    Image part = image_band(image, region.y, region.height);
    part.pixels += (size_t)region.x * (size_t)image->shape.channels;
    part.shape.width = region.width;
    return part;
}

static bool scale(const Planner *host, const Image *picture, OverlayPart part, const Image *result)
{
    static const char owner;
    const struct {
        Shape from;
        OverlayPart part;
    } wanted = {picture->shape, part};
    Planner planner = {.shape = picture->shape,
                       .err = host->err,
                       .cache = host->cache,
                       .max_pixels = host->max_pixels};
    CacheKey key = {.owner = &owner, .data = &wanted, .size = sizeof wanted};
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

/* It has no padding. */
typedef struct {
    Key space;
    double opacity;
    OverlayPart part;
    int unused;
} PartKey;

const Image *overlay_part(Planner *planner, const OverlayFile *file, OverlayPart part,
                          double opacity)
{
    PartKey wanted = {.space = planner->space.key, .opacity = opacity, .part = part};
    CacheKey key = {.owner = file, .data = &wanted, .size = sizeof wanted};
    const Image *found = cache_find(planner->cache, key);
    if (found)
        return found;
    Shape shape = {part.rect.width, part.rect.height, part.whole.channels};
    Image *picture = allocate_shared(key, shape, planner->err);
    if (!picture)
        return NULL;
    const Image *whole = overlay_whole(planner, file, shape.channels);
    bool scaled = whole && scale(planner, whole, part, picture);
    cache_release(whole);
    if (!scaled) {
        cache_discard(picture);
        return NULL;
    }
    fade(picture, opacity);
    return cache_publish(planner->cache, picture);
}
