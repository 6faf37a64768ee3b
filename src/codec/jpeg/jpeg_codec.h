/* The parts of the JPEG format. The headers are read and written here. The scans of ordinary files
 * are coded here too, and libjpeg-turbo does all others. */
#pragma once

#include "codec/format.h"

enum { JPEG_MAX_SIDE = 65500, JPEG_MAX_SCANS = 500 };

#define JPEG_TRUNCATED "truncated JPEG: the file ends before the picture does"

bool jpeg_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
bool jpeg_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err);

/* Over the whole process: the decodes that our own decoder has left to libjpeg-turbo. */
size_t jpeg_declined_count(void);

extern const FormatDecoder jpeg_decoder;
extern const FormatEncoder jpeg_encoder;
