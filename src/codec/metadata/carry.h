/* Which of an input's metadata reaches the output, and in what form. */
#pragma once

#include "codec/colour/declared.h"
#include "codec/format.h"

/* Replaces `metadata` with the file's profile, density and colour chunks, and the other parts that
 * `keep` names. A damaged profile is left out with a warning. */
bool read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                   Error *err);

/* Replaces `metadata` with all that the target is to hold, and warns of what it cannot. Where the
 * target refuses a loss, that is an error. */
bool carry_metadata(const ReadOptions *reading, SpaceCache *spaces, const Target *target,
                    Metadata *metadata, Error *err);
