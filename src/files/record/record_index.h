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
    KeyMap places; /* in `entries`, by the output's path; once shrunk, digests */
    RecordEntry *entries;
    size_t capacity;
    size_t line_count; /* the damaged and the superseded included */
} RecordIndex;

/* A LineReader, which fails only for want of memory. */
bool record_index_add(void *index, Bytes line, Error *err);
/* NULL if the output has no line. */
RecordEntry *record_index_find(const RecordIndex *index, const Path *output);

/* For going through the lines again. The first frees the entries, and keeps just enough to know the
 * lines of those that are not taken, whose number it gives. The second is then true, once, for each
 * such line, and gives what it says. */
size_t record_index_shrink(RecordIndex *index);
bool record_index_take(RecordIndex *index, Bytes line, Provenance *provenance, Path *output);
void record_index_free(RecordIndex *index);
