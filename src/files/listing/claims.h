/* Who will write which file. A file is known by its directory and name, and by its inode if it is
 * there already. The inode finds hard links; the name is all that FUSE can be trusted with. */
#pragma once

#include "files/listing/destinations.h"

/* A writer is an output's number, which counts through the variants of one input after another; or
 * one of these. */
#define NO_WRITER KEY_ABSENT
#define THE_LOG (KEY_ABSENT - 1)

typedef struct {
    Listing *listing;
    const Destinations *destinations;
    uint64_t *output_stamps; /* by writer; NULL until one of the outputs is found to be there */
    KeyMap by_name, by_inode;
    KeyMap directories;   /* by id, whether each existing one that is written to holds any file */
    bool meets_old_files; /* one of them does */
} Claims;

static inline size_t claims_output_count(const Claims *claims)
{
    return claims->listing->count * claims->destinations->count;
}

static inline ListedFile *claims_input(const Claims *claims, size_t writer)
{
    return &claims->listing->files[writer / claims->destinations->count];
}

static inline const Destination *claims_destination(const Claims *claims, size_t writer)
{
    return &claims->destinations->at[writer % claims->destinations->count];
}

/* The file's name as the user knows it. */
void claims_given_path(const Claims *claims, size_t writer, Path *path);
/* The name that will be written: in place, and for the log, a link's target. */
void claims_written_path(const Claims *claims, size_t writer, Path *path);

/* Gives the name's `*holder`. A name that has none passes to `claimant`, which may be NO_WRITER. */
bool claims_look_up(Claims *claims, const Directory *directory, const char *name, size_t claimant,
                    size_t *holder, Error *err);
/* Whether a name in the directory is claimed, and may belong to a file that is there. */
bool claims_may_replace_in(const Claims *claims, const Directory *directory);
/* Leaves the stamps. */
void claims_free(Claims *claims);

/* For messages. */
const char *listed_label(const ListedFile *file);
const char *output_label(const Path *output);
