/* What a record says of each output, without its text. */
#pragma once

#include "files/key_map.h"
#include "files/record/record_text.h"

typedef struct {
    Provenance provenance; /* from the last line for the output */
    bool is_taken;         /* the run has dealt with it */
} RecordEntry;

/* All zeros is an empty index. */
typedef struct {
    KeyMap places; /* in `entries`, by the output's path */
    RecordEntry *entries;
    size_t capacity;
    size_t line_count; /* the damaged and the superseded included */
} RecordIndex;

/* A LineReader, which fails only for want of memory. */
bool record_index_add(void *index, Bytes line, Error *err);
/* NULL if the output has no line. */
RecordEntry *record_index_find(const RecordIndex *index, const Path *output);
/* For going through the lines again: true, once, for each entry's own line, unless the entry has
 * been taken. It then gives what the line says. */
bool record_index_take(RecordIndex *index, Bytes line, Provenance *provenance, Path *output);
void record_index_free(RecordIndex *index);
