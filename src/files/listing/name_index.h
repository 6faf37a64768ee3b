/* Finds files by their directory and name, however those are spelt. It keeps only a number for each
 * file, and asks its owner for the path when it has to compare two names. */
#pragma once

#include "files/listing/directory_tree.h"
#include "files/path.h"

typedef struct {
    DirectoryTree *tree;
    KeyMap *numbers;
    void (*path_of)(const void *owner, size_t number, Path *path);
    const void *owner;
} NameIndex;

/* Gives the number of the name's `*holder`, or KEY_ABSENT. A name that has none passes to
 * `claimant`, unless that is KEY_ABSENT too. Both fail only for want of memory. */
bool name_index_look_up(const NameIndex *index, const Directory *directory, const char *name,
                        size_t claimant, size_t *holder, Error *err);
bool name_index_look_up_path(const NameIndex *index, const char *path, size_t claimant,
                             size_t *holder, Error *err);
