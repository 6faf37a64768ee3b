#pragma once

#include "codec/format.h"

extern SharedLibrary tiff_library;
extern const FormatDecoder tiff_decoder;
extern const FormatEncoder tiff_encoder;

bool tiff_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool tiff_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err);
