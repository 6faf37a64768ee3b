#pragma once

#include "codec/format.h"

extern SharedLibrary gif_library;
extern const FormatDecoder gif_decoder;

bool gif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool gif_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err);
