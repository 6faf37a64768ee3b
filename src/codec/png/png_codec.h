/* The parts of the PNG format. */
#pragma once

#include "codec/format.h"

/* It refuses metadata past MAX_METADATA_BYTES. If a text chunk holds EXIF, which `exif` cannot
 * borrow, it sets `orientation` from that. */
bool png_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool png_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err);

extern const FormatDecoder png_decoder;
extern const FormatEncoder png_encoder;
