/* The text of an --incremental record, which docs/incremental.md describes. */
#pragma once

#include "files/key_map.h"
#include "files/path.h"

#define RECORD_HEADER "imgkiln record 1"

/* What is known of a file: the hash of its content, and the stamp that it had with it. */
typedef struct {
    uint64_t hash, stamp;
} FileMark;

typedef struct {
    uint64_t recipe;
    FileMark input, output;
} Provenance;

enum {
    RECORD_NUMBERS = 5,
    RECORD_DIGITS = 16,
    RECORD_NUMBERS_LENGTH = RECORD_NUMBERS * (RECORD_DIGITS + 1),
    RECORD_ESCAPE_LENGTH = 3,
};

typedef struct {
    size_t length;
    char text[RECORD_NUMBERS_LENGTH + RECORD_ESCAPE_LENGTH * PATH_MAX + 1];
} RecordLine;

void record_line_format(RecordLine *line, const Provenance *provenance, const Path *output);
/* False if it is damaged. `line` has no line end. */
bool record_line_parse(Bytes line, Provenance *provenance, Path *output);

/* The last line for each output. All zeros is an empty index. */
typedef struct {
    Bytes text;        /* borrowed */
    KeyMap offsets;    /* by the output's path */
    size_t line_count; /* the damaged and the superseded included */
} RecordIndex;

bool record_text_is_known(Bytes text);
/* A text of an unknown kind gives an empty index. */
bool record_index_build(RecordIndex *index, Bytes text, Error *err);
bool record_index_find(const RecordIndex *index, const Path *output, Provenance *provenance);
/* The line that starts at `offset`, without its end. */
Bytes record_index_line(const RecordIndex *index, size_t offset);
void record_index_free(RecordIndex *index);
