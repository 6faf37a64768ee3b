/* The metadata of the formats that store each part whole and uncompressed: WebP, AVIF and HEIC. */
#pragma once

#include "codec/metadata/metadata.h"
#include "codec/probe.h"

/* They borrow from the file. An empty one is absent. */
typedef struct {
    Bytes profile, exif, xmp;
} PlainParts;

extern const MetadataRoom plain_metadata_room;

/* For a probe, which may have counted other metadata already. It refuses too much of it. */
bool plain_parts_note(const PlainParts *parts, Probe *probe, Error *err);
/* Copies the profile, and those other parts that `keep` names. */
bool plain_parts_read(const PlainParts *parts, unsigned keep, Metadata *metadata, Error *err);
