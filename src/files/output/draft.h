/* A draft is a file that is being written and does not have its name yet. It gets the name whole,
 * or is discarded without a trace. Failures leave errno set. */
#pragma once

#include <sys/stat.h>

#include "core/error.h"
#include "files/output/temporary.h"

/* From the fastest to the most widely available. draft.c says what each is for. */
typedef enum { LINK_DESCRIPTOR, LINK_THROUGH_PROC, RENAME_TEMPORARY } DraftMethod;

/* What one thread keeps from one draft to the next. It has one draft open at a time. */
typedef struct {
    DraftMethod method;
    Temporary temporary;
    bool sets_mtime; /* of the drafts that are committed */
    struct timespec mtime;
} Drafter;

typedef struct {
    /* Set by the caller. */
    Drafter *drafter;
    int directory;
    const char *name;
    bool replaces; /* otherwise a name that is taken fails with EEXIST */
    bool syncs;    /* the bytes reach the disk before the name does */
    /* In place: the file to replace, as it was when it was read, and who is told of what the new
     * one cannot take over from it. If it has changed since, the draft fails with ESTALE. */
    const struct stat *original;
    const char *original_path;
    Warnings *warnings;
    struct stat *status; /* unless NULL, gets the file's status from just before it is named */

    int fd; /* write the content here */
    bool is_unnamed;
} Draft;

bool draft_open(Draft *draft);
/* Each of these two ends an open draft. The second keeps errno. */
bool draft_commit(Draft *draft);
void draft_discard(Draft *draft);
