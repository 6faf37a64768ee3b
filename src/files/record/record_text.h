/* The text of an --incremental record, which docs/incremental.md describes. */
#pragma once

#include "files/path.h"

/* The version follows, as one digit. */
#define RECORD_HEADER_START "imgkiln record "
#define RECORD_HEADER RECORD_HEADER_START "2"
enum { RECORD_VERSION = 2 };

/* What is known of a file: the hash of its content, and the stamp that it had with it. */
typedef struct {
    uint64_t hash, stamp;
} FileMark;

/* 0 stands for what is not known. */
typedef struct {
    uint32_t width, height;
    uint64_t bytes;
} OutputSize;

/* It has no padding. A line from version 1 has zeros for the last two. */
typedef struct {
    uint64_t recipe;
    FileMark input, output;
    uint64_t source; /* see source_name.h */
    OutputSize size;
} Provenance;

enum {
    RECORD_DIGITS = 16,
    RECORD_HEAD_LENGTH = 5 * (RECORD_DIGITS + 1), /* the numbers before the path */
    RECORD_TAIL_LENGTH = 3 * (RECORD_DIGITS + 1), /* and after it */
    RECORD_ESCAPE_LENGTH = 3,
};

typedef struct {
    size_t length;
    char text[RECORD_HEAD_LENGTH + RECORD_ESCAPE_LENGTH * PATH_MAX + RECORD_TAIL_LENGTH + 1];
} RecordLine;

void record_line_format(RecordLine *line, const Provenance *provenance, const Path *output);
/* False if it is damaged. `line` may have its line end. */
bool record_line_parse(Bytes line, Provenance *provenance, Path *output);

/* The version that a text's first line gives; 0 if it is no record, or of an unknown version. */
int record_text_version(Bytes start);
