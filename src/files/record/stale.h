/* Finds the outputs that a record lists and that the command has no more use for. */
#pragma once

#include "files/listing/name_pool.h"
#include "files/record/record_state.h"

typedef enum { UNUSED, USED, USED_AS_INPUT } Use;

typedef struct {
    const char *path; /* as the command would spell it */
    FileMark mark;
    Use use; /* what the command turned out to do with it */
} StaleFile;

/* All zeros is harmless to free. */
typedef struct {
    Buffer files;
    NamePool paths;
} StaleFiles;

/* Call it after the run. It uses up the record's index, and fails only for want of memory. */
bool stale_find(StaleFiles *stale, Record *record, Error *err);
void stale_free(StaleFiles *stale);

static inline size_t stale_count(const StaleFiles *stale)
{
    return stale->files.size / sizeof(StaleFile);
}

static inline StaleFile *stale_at(const StaleFiles *stale, size_t index)
{
    return (StaleFile *)stale->files.data + index;
}
