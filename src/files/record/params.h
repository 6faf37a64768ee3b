/* What a record is opened with. */
#pragma once

#include "codec/formats.h"

/* Hashes of the pipeline, the options and the version, by the format_index of the output. */
typedef struct {
    uint64_t of_format[FORMAT_COUNT + 1];
} Recipes;

typedef struct {
    const char *directory;
    uint32_t shard_index, shard_count;
    const Recipes *recipes; /* for each variant */
    bool keeps_mtime;       /* an output is current only with its input's time */
    bool read_only, sync;
} RecordParams;
