/* What an output says about its colours, so that it looks as its source did. */
#pragma once

#include "codec/colour/declared.h"
#include "codec/metadata/metadata.h"
#include "codec/probe.h"

/* Replaces the profile and the colour chunks that were read from the source with the target's.
 * `*is_converted` says whether the source declared a colour space and the target is in sRGB. */
bool carry_colour(SpaceCache *cache, bool to_srgb, const Target *target, Metadata *metadata,
                  bool *is_converted, Error *err);
