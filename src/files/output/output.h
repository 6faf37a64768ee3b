/* Writes outputs so that each appears whole or not at all. */
#pragma once

#include <sys/stat.h>

#include "core/error.h"

typedef struct {
    bool in_place;   /* the files go through output_replace */
    bool no_clobber; /* never replaces, even a file that appears meanwhile */
} OutputParams;

/* One thread's writer, which remembers the directory that it last wrote to. */
typedef struct OutputWriter OutputWriter;

OutputWriter *output_writer_create(const OutputParams *params, Error *err);
void output_writer_destroy(OutputWriter *writer); /* accepts NULL */

bool output_exists(const char *path);
/* Makes the missing directories above a file that is written by other means. */
bool output_make_directory(const char *file, Error *err);

/* A file in two parts, either of which may be empty. */
typedef struct {
    Bytes head, body;
} FileParts;

typedef enum { OUTPUT_FAILED, OUTPUT_WRITTEN, OUTPUT_KEPT_OLD } OutputResult;

/* Makes missing directories. "-" is standard output. A full disk is ERR_FATAL, and other failures
 * are ERR_OUTPUT. `written`, unless NULL, gets the new file's status. */
OutputResult output_write(OutputWriter *writer, const char *path, FileParts parts,
                          struct stat *written, Error *err);

/* Replaces an input, or a link's target, keeping its attributes and syncing to the disk first.
 * It fails if the file is no longer as it was when it was read, with the status `original`. */
OutputResult output_replace(OutputWriter *writer, const char *path, FileParts parts,
                            const struct stat *original, Error *err);

/* For a process about to die of a signal: removes every temporary name, and holds back any writer
 * that would make another or start a file. Call it from a thread, not from a handler. */
void output_abandon_all(void);
