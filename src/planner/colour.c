/* Brings the colours that stages draw, which are sRGB, into the picture's colour space. */
#include <string.h>

#include "planner/to_srgb.h"

/* It has no padding. */
typedef struct {
    Key space;
    uint8_t samples[4];
    int colours;
} SamplesKey;

/* Every colour space has these two at the ends of its range. */
static bool is_black_or_white(const uint8_t *samples, int colours)
{
    return memcmp(samples, (uint8_t[]){0, 0, 0}, (size_t)colours) == 0 ||
           memcmp(samples, (uint8_t[]){255, 255, 255}, (size_t)colours) == 0;
}

/* Pictures of every size ask for the same colour, so the answer is cached. */
static const uint8_t *converted_samples(Planner *planner, SamplesKey wanted)
{
    static const ColourSpace srgb;
    CacheKey key = {.owner = &srgb, .data = &wanted, .size = sizeof wanted};
    const uint8_t *found = cache_find(planner->cache, key);
    if (found)
        return found;
    Image in = {.pixels = wanted.samples, .shape = {1, 1, wanted.colours}};
    Image out = {cache_allocate(key, sizeof wanted.samples, NULL, planner->err), 0, in.shape};
    if (!out.pixels)
        return NULL;
    if (space_convert(&srgb, &in, &planner->space, &out, planner->err))
        return cache_publish(planner->cache, out.pixels);
    cache_discard(out.pixels);
    return NULL;
}

static bool convert_samples(Planner *planner, uint8_t *samples, int colours)
{
    if (!space_profile(&planner->space, colours).size || is_black_or_white(samples, colours))
        return true;
    if (planner->space.is_one_way)
        return planner_to_srgb(planner);
    SamplesKey key = {.space = planner->space.key, .colours = colours};
    memcpy(key.samples, samples, (size_t)colours);
    const uint8_t *converted = converted_samples(planner, key);
    if (!converted)
        return false;
    memcpy(samples, converted, (size_t)colours);
    cache_release(converted);
    return true;
}

bool planner_admit(Planner *planner, Colour colour, uint8_t pixel[4])
{
    bool is_gray = colour.red == colour.green && colour.green == colour.blue;
    int colours = is_gray ? colour_count(planner->shape.channels) : 3;
    if (!planner_convert(planner, colours, colour.alpha < 255))
        return false;
    const uint8_t samples[3] = {colour.red, colour.green, colour.blue};
    memset(pixel, 0, 4);
    memcpy(pixel, samples, (size_t)colours);
    if (has_alpha(planner->shape.channels))
        pixel[colours] = colour.alpha;
    return convert_samples(planner, pixel, colours);
}

void planner_assume_srgb(Planner *planner)
{
    planner->becomes_srgb |= !space_is_srgb(&planner->space);
    planner->space = (ColourSpace){0};
}
