/* jpeg_regions FILE...
 * Checks, at every reduction, that decoding a region gives the pixels, the verdict and the warnings
 * of decoding the whole. One codec serves all files, as in a worker. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/codec.h"
#include "rng.h"

enum { REGIONS = 24, MAX_FILE_SIZE = 8 << 20 };

typedef struct {
    bool ok;
    Error err;
    Warnings warnings;
    Buffer pixels;
    Image image;
} Outcome;

static void decode(Codec *codec, const Probe *probe, const DecodeRequest *request, int band,
                   Outcome *outcome)
{
    Shape shape = {request->region.width, request->region.height,
                   request->luma ? 1 : probe->shape.channels};
    size_t stride = (size_t)shape_row_bytes(shape);
    Error *err = &outcome->err;
    outcome->warnings.count = 0;
    outcome->ok = buffer_reset(&outcome->pixels, stride * (size_t)shape.height, err) &&
                  decode_start(codec, probe, request, &outcome->warnings, err);
    outcome->image = (Image){outcome->pixels.data, stride, shape};
    for (int y = 0; outcome->ok && y < shape.height; y += band) {
        Image rows = image_band(&outcome->image, y, min_int(band, shape.height - y));
        outcome->ok = decode_rows(codec, &rows, err);
    }
    outcome->ok = outcome->ok && decode_finish(codec, err);
}

static bool agrees(const Outcome *whole, const Outcome *part, Rect region)
{
    if (!whole->ok || !part->ok)
        return whole->ok == part->ok && strcmp(whole->err.message, part->err.message) == 0;
    for (int y = 0; y < region.height; y++) {
        const uint8_t *want = image_row(&whole->image, region.y + y) +
                              (size_t)region.x * (size_t)whole->image.shape.channels;
        if (memcmp(want, image_row(&part->image, y), part->image.stride) != 0)
            return false;
    }
    return whole->warnings.count == part->warnings.count;
}

/* Favours the edges, and slivers. */
static void draw_span(Rng *rng, int size, int *start, int *length)
{
    *start = draw_one_in(rng, 4) ? 0 : draw_int(rng, 0, size - 1);
    int room = size - *start;
    int longest = draw_one_in(rng, 3) ? min_int(room, 3) : room;
    *length = draw_one_in(rng, 4) ? room : draw_int(rng, 1, longest);
}

static bool check_regions(Codec *codec, const Probe *probe, DecodeRequest request, Rng *rng)
{
    int width = ceil_div(probe->shape.width, request.reduction);
    int height = ceil_div(probe->shape.height, request.reduction);
    Outcome whole = {0}, part = {0};
    request.region = (Rect){0, 0, width, height};
    decode(codec, probe, &request, height, &whole);

    bool same = true;
    Rect *region = &request.region;
    for (int i = 0; same && i < REGIONS; i++) {
        draw_span(rng, width, &region->x, &region->width);
        draw_span(rng, height, &region->y, &region->height);
        decode(codec, probe, &request, draw_int(rng, 1, 20), &part);
        same = agrees(&whole, &part, *region);
    }
    if (!same)
        printf("%dx%d+%d+%d differs at 1/%d, luma %d: ", region->width, region->height, region->x,
               region->y, request.reduction, request.luma);
    buffer_free(&whole.pixels);
    buffer_free(&part.pixels);
    return same;
}

static bool check_file(Codec *codec, const char *path, Rng *rng)
{
    static uint8_t data[MAX_FILE_SIZE];
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    Bytes file = {data, fread(data, 1, sizeof data, stream)};
    fclose(stream);

    Probe probe;
    Warnings warnings = {0};
    Error err;
    if (!codec_probe(codec, file, &probe, &warnings, &err))
        return false;
    for (int reduction = 1; reduction <= 8; reduction *= 2)
        for (int luma = 0; luma <= probe.has_luma; luma++)
            if (!check_regions(codec, &probe, (DecodeRequest){.luma = luma, .reduction = reduction},
                               rng))
                return false;
    return true;
}

int main(int argc, char **argv)
{
    const ReadOptions options = {.max_pixels = UINT32_MAX};
    Error err;
    Codec *codec = codec_create(&options, &err);
    if (!codec)
        return EXIT_FAILURE;
    Rng rng = {1};
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        if (!check_file(codec, argv[i], &rng)) {
            printf("%s failed\n", argv[i]);
            failures++;
        }
    }
    codec_destroy(codec);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
