/* A small EXIF of its own for the author, the rights and the date, where the rest is not wanted. */
#pragma once

#include "codec/metadata/metadata.h"

/* Replaces the EXIF with what `keep` names of it. It also takes over the author and the rights from
 * the texts and the IPTC, if those are not going to be written. */
bool exif_excerpt(Metadata *metadata, unsigned keep, bool takes_texts, bool takes_iptc, Error *err);
