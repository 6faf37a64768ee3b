/* The --incremental record: what each output was made from. Threads may share it. */
#pragma once

#include <sys/stat.h>

#include "files/listing/file_list.h"
#include "files/output/output.h"

typedef struct {
    const char *directory;
    uint32_t shard_index, shard_count;
    const uint64_t *recipes; /* for each variant, a hash of the pipeline, options and version */
    bool read_only, sync;
} RecordParams;

typedef struct Record Record;

/* A damaged or unknown record counts as empty. */
Record *record_open(const RecordParams *params, const FileList *list, Error *err);
/* Whether the entry's output is there, and is what this run would write. */
bool record_is_current(Record *record, const FileEntry *entry);

typedef struct {
    const FileEntry *entry;
    const struct stat *input_status;  /* from before it was read; NULL with a source stage */
    uint64_t input_hash, output_hash; /* as hash_file gives them */
    WrittenFile written;
} RecordedWork;

/* What is added survives a kill. */
bool record_add(Record *record, const RecordedWork *work, Error *err);
/* Frees the record, even on failure. Accepts NULL. */
bool record_close(Record *record, Error *err);
