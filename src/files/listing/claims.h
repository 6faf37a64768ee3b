/* Who will write which file. A file is known by its directory and name, and by its inode if it is
 * there already. The inode finds hard links; the name is all that FUSE can be trusted with. */
#pragma once

#include "files/listing/destination.h"

/* A writer is the index of the input whose output it is, or one of these. */
#define NO_WRITER KEY_ABSENT
#define THE_LOG (KEY_ABSENT - 1)

typedef struct {
    Listing *listing;
    const Destination *destination;
    KeyMap by_name, by_inode;
    KeyMap directories;   /* by id, whether each existing one that is written to holds any file */
    bool meets_old_files; /* one of them does */
} Claims;

/* The file's name as the user knows it. */
void claims_given_path(const Claims *claims, size_t writer, Path *path);
/* The name that will be written: in place, and for the log, a link's target. */
void claims_written_path(const Claims *claims, size_t writer, Path *path);

/* Gives the name's `*holder`. A name that has none passes to `claimant`, which may be NO_WRITER. */
bool claims_look_up(Claims *claims, const Directory *directory, const char *name, size_t claimant,
                    size_t *holder, Error *err);
/* Whether a name in the directory is claimed, and may belong to a file that is there. */
bool claims_may_replace_in(const Claims *claims, const Directory *directory);
void claims_free(Claims *claims);

/* For messages. */
const char *listed_label(const ListedFile *file);
const char *output_label(const Path *output);
