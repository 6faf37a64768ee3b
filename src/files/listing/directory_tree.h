/* Tells which directory a path leads to, or will lead to once what is missing has been made. It
 * sees through ".", "..", links, mounts and the spellings that a disk takes for one name. Each
 * directory costs one system call, however deep it lies. */
#pragma once

#include "core/buffer.h"
#include "files/listing/folded_name.h"
#include "files/listing/lookalikes.h"
#include "files/listing/name_pool.h"

typedef struct {
    size_t id;     /* the same for every way to one directory */
    size_t parent; /* as the way to it went, for directory_tree_at */
    const char *name;
    const char *path; /* ends in a slash, or is "". If it is missing, its nearest ancestor's */
    bool exists;
} Directory;

/* All zeros is an empty tree. */
typedef struct {
    Buffer directories;
    KeyMap by_path, by_inode, by_name; /* to indices in `directories` */
    NamePool names;
    Lookalikes lookalikes;
} DirectoryTree;

/* This and directory_tree_same_name fail only for want of memory. */
bool directory_tree_find(DirectoryTree *tree, const char *path, size_t length, Directory *found,
                         Error *err);
void directory_tree_free(DirectoryTree *tree);

/* Every directory that was met on the way to another has an index below the count. */
size_t directory_tree_count(const DirectoryTree *tree);
Directory directory_tree_at(const DirectoryTree *tree, size_t index);

/* A key for a name in a directory. Lookalikes share their keys, so a table of names tries one
 * `attempt` after another, until it finds a free key or one that holds the same name. */
Key directory_name_key(const Directory *directory, const FoldedName *name, size_t attempt);
bool directory_tree_same_name(DirectoryTree *tree, const Directory *directory, const char *first,
                              const char *second, bool *same, Error *err);
