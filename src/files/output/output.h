/* Writes outputs so that each appears whole or not at all. */
#pragma once

#include <sys/stat.h>

#include "core/error.h"

typedef struct {
    bool in_place;    /* the files go through output_replace */
    bool no_clobber;  /* never replaces, even a file that appears meanwhile */
    bool sync;        /* an output's bytes, and then its name, are put on the disk */
    bool keeps_mtime; /* an output gets the time of its source */
} OutputParams;

/* One thread's writer, which remembers the directory that it last wrote to. */
typedef struct OutputWriter OutputWriter;

OutputWriter *output_writer_create(const OutputParams *params, Error *err);
void output_writer_destroy(OutputWriter *writer); /* accepts NULL */

/* Says what the outputs that are finished from now on were made from. NULL is nothing. */
void output_set_source(OutputWriter *writer, const struct stat *source);

/* Whether the name is taken, as -n asks. It warns of an empty file. */
bool output_exists(const char *path, Warnings *warnings);
/* Makes the missing directories above a file that is written by other means. */
bool output_make_directory(const char *file, bool sync, Error *err);

/* A file in two parts, either of which may be empty. */
typedef struct {
    Bytes head, body;
} FileParts;

typedef enum { OUTPUT_FAILED, OUTPUT_WRITTEN, OUTPUT_KEPT_OLD } OutputResult;

/* What the --incremental record needs to know of a file that was written. */
typedef struct {
    bool is_file;   /* and not a pipe or a device */
    uint64_t stamp; /* NO_STAMP if the name may already lead to another file */
} WrittenFile;

/* Makes missing directories. "-" is standard output. A full disk is ERR_FATAL, and other failures
 * are ERR_OUTPUT. `written` may be NULL. */
OutputResult output_write(OutputWriter *writer, const char *path, FileParts parts,
                          WrittenFile *written, Error *err);

/* Replaces an input, or a link's target, syncing to the disk first. It keeps the file's attributes
 * or warns of them, and fails if the file has changed since it was read with the status `original`.
 */
OutputResult output_replace(OutputWriter *writer, const char *path, FileParts parts,
                            const struct stat *original, Warnings *warnings, Error *err);

/* output_write in steps, for a file that is too long to hold. The first gives the descriptor to
 * write to, if it answers OUTPUT_WRITTEN, and one of the others must then follow. Until then it
 * borrows `path`, and the writer can do nothing else. */
OutputResult output_begin(OutputWriter *writer, const char *path, int *fd, Error *err);
OutputResult output_commit(OutputWriter *writer, const char *path, WrittenFile *written,
                           Error *err);
void output_abandon(OutputWriter *writer);
/* The error for a write to that descriptor that failed with errno. Returns false. */
bool output_error(const char *path, Error *err);
