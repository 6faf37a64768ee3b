/* The parts of the AVIF format. */
#pragma once

#include "codec/format.h"

extern SharedLibrary avif_library;
uint64_t avif_library_version(void);

bool avif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool avif_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err);

extern const FormatDecoder avif_decoder;
extern const FormatEncoder avif_encoder;
