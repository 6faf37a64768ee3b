/* The inside of a Record, which pruning shares. */
#pragma once

#include "files/listing/file_list.h"
#include "files/record/params.h"
#include "files/record/record_file.h"
#include "files/record/record_index.h"

typedef struct Record {
    RecordParams params;
    const FileList *list;
    struct timespec opened;
    const char *output_directory; /* as the outputs' paths spell it */
    Path way_to_outputs;          /* from the record's directory */
    RecordFile file;
    RecordIndex index; /* an entry is taken once the run has named its output */
    bool borrowed;     /* the index is of other shards' records */
    size_t old_lines, old_outputs;
    atomic_bool *failed; /* for each of the run's inputs */
    atomic_size_t lines_added;
    bool lists_gone_outputs;
} Record;

/* Appends the part of `path` that lies below the output directory, in its plainest spelling. */
void record_join_below(const Record *record, const char *path, Path *to);

/* Whether the file has the content of `mark`. `stamp` is its present one, if that is known. If the
 * answer took reading it, the mark's stamp is renewed. `seen` remembers the last reading. */
bool record_mark_matches(const Record *record, const char *path, uint64_t stamp, FileMark *mark,
                         FileMark *seen);
