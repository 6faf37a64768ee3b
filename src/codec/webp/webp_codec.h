/* The parts of the WebP format. libwebp codes the pictures; the chunks around them are ours. */
#pragma once

#include "codec/format.h"

bool webp_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool webp_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err);
bool webp_same_picture(Bytes a, Bytes b, bool *same, Error *err);

extern const FormatDecoder webp_decoder;
extern const FormatEncoder webp_encoder;
