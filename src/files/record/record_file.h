/* A record on the disk: read whole, appended to a line at a time, and now and then rewritten. */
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

/* Gives the file's text. If it has none that can be used, `*borrowed` is set and the text is that
 * of the directory's other records. It fails only for want of memory. */
bool record_file_load(const RecordFile *file, Buffer *text, bool *borrowed, Error *err);
/* Threads may call it at once. */
bool record_file_append(RecordFile *file, const RecordLine *line, Error *err);
/* Puts what was appended on the disk, if the file is one that `syncs`. */
bool record_file_sync(const RecordFile *file, Error *err);
/* Drops the lines that are damaged or superseded, and with `drops_gone` those whose output is gone.
 * It is called after appending. While another run is appending too, or if anything fails, the
 * record stays as it is, which is as good but for its length. */
void record_file_compact(RecordFile *file, bool drops_gone);
