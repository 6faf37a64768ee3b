/* The parts of the HEIC format. */
#pragma once

#include "codec/format.h"

extern SharedLibrary heif_library;
uint64_t heif_library_version(void);

bool heif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);

extern const FormatDecoder heif_decoder;
