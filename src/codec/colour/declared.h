/* Decides which of the things that a file says about its colours counts. */
#pragma once

#include "codec/colour/colorimetry.h"
#include "codec/colour/space.h"
#include "core/buffer.h"

typedef enum { ORIGIN_NONE, ORIGIN_CODE_POINTS, ORIGIN_PROFILE, ORIGIN_GAMMA, ORIGIN_EXIF } Origin;

typedef struct {
    ColourSpace space;
    Origin origin;         /* of the space */
    const char *hdr_name;  /* if its profiles tone-map HDR; or NULL */
    bool tags_differ;      /* the tags say something other than sRGB, whether or not they count */
    bool tags_are_unknown; /* some that would have counted were not understood */
    bool profile_is_srgb, profile_is_damaged, profile_is_unsuited;
} DeclaredColour;

/* All that a DeclaredColour depends on. It has no padding. */
typedef struct {
    Key profile;
    Colorimetry colorimetry;
    Origin origin; /* of the colorimetry */
    int colours;
    uint32_t has_unknown_tags;
} ColourClaims;

typedef struct {
    ColourClaims claims;
    DeclaredColour colour;
    Buffer gray, rgb;
} KnownColour;

/* One thread's latest answers, since each takes Little CMS milliseconds. All zeros is empty. */
typedef struct {
    KnownColour known[16];
    size_t oldest;
} SpaceCache;

/* False for most files, whose metadata then need not be read to know that they are sRGB. */
bool colour_may_differ(const ColourTags *tags);

/* `profile` is the file's own, checked; `channels` are the picture's. The space's profiles last
 * until the cache is next used. */
bool colour_declared(SpaceCache *cache, const ColourTags *tags, Bytes profile, int channels,
                     DeclaredColour *colour, Error *err);
void space_cache_free(SpaceCache *cache);
