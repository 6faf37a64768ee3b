/* The --incremental record: what each output was made from. Threads may share it. */
#pragma once

#include <sys/stat.h>

#include "files/listing/file_list.h"
#include "files/output/output.h"
#include "files/record/params.h"
#include "files/record/record_text.h"

typedef struct Record Record;

/* A damaged or unknown record counts as empty. */
Record *record_open(const RecordParams *params, const FileList *list, Error *err);
/* Whether the entry's output is there, and is what this run would write; if so, it gives its size.
 * `input_seen` starts as zeros, and lets the outputs of one input share a reading of it. */
bool record_is_current(Record *record, const FileEntry *entry, FileMark *input_seen,
                       OutputSize *size);
/* Refuses to replace a file that lies among the sources, and may be somebody's original: one
 * that is neither listed as unchanged nor has the hash of what is to be written. */
bool record_allows_writing(const Record *record, const FileEntry *entry, uint64_t hash, Error *err);

typedef struct {
    const FileEntry *entry;
    const struct stat *input_status;  /* from before it was read; NULL with a source stage */
    uint64_t input_hash, output_hash; /* as hash_file would give them */
    WrittenFile written;
    OutputSize size;
} RecordedWork;

/* What is added survives a kill. */
bool record_add(Record *record, const RecordedWork *work, Error *err);
/* Keeps the input's older outputs from being pruned. */
void record_note_failure(Record *record, size_t index);
/* Frees the record, even on failure. Accepts NULL. */
bool record_close(Record *record, Error *err);
