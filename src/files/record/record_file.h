/* A record on the disk: read and appended to a line at a time. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/buffer.h"
#include "files/record/record_text.h"

typedef struct {
    Path path;
    bool syncs;
    pthread_mutex_t opening;
    atomic_int fd; /* -1 until the first line is appended */
} RecordFile;

void record_file_init(RecordFile *file, const char *directory, uint32_t shard_index,
                      uint32_t shard_count, bool syncs);
void record_file_close(RecordFile *file);
/* The path of a file that is named from the record's directory. */
void record_file_sibling(const RecordFile *file, const char *name, Path *path);

/* Whether the file is there, and of a known version. */
bool record_file_exists(const RecordFile *file);

typedef bool (*LineReader)(void *context, Bytes line, Error *err);

/* Gives the reader each line of the file, or with `whole_directory` of all the records there. What
 * cannot be read or is of an unknown version has no lines. It fails if the reader or memory does.
 */
bool record_file_read(const RecordFile *file, bool whole_directory, LineReader reader,
                      void *context, Error *err);
/* Threads may call it at once. */
bool record_file_append(RecordFile *file, const RecordLine *line, Error *err);
/* Puts what was appended on the disk, if the file is one that `syncs`. */
bool record_file_sync(const RecordFile *file, Error *err);

/* For compaction. The first reads one record, and says whether it got to its end. The second
 * fails while another run is appending. */
bool record_read_lines(const char *path, LineReader reader, void *context, bool *is_whole,
                       Error *err);
bool record_file_lock_alone(RecordFile *file);
