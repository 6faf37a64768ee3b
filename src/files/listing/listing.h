/* The inputs' names, gathered from operands, lists and walks. */
#pragma once

#include "files/key_map.h"
#include "files/listing/directory.h"
#include "files/listing/file_list.h"
#include "files/listing/name_pool.h"

typedef enum {
    ITEM_LISTED,
    ITEM_WALKED,
    ITEM_WALKED_LINK,
    ITEM_UNREADABLE_DIRECTORY,
    ITEM_STANDARD_INPUT,
    ITEM_SOURCE,
    ITEM_REPEATED, /* another item does the same work */
} ItemKind;

typedef struct {
    const char *path;
    Key inode; /* all zeros until the file has been looked at */
    uint64_t input_stamp, output_stamp;
    uint16_t kept_from; /* where the part of the path that the output keeps begins */
    int16_t listing_errno;
    uint8_t kind;    /* an ItemKind */
    uint8_t content; /* a format_index, where the output's name depends on it */
} Item;

static inline const char *item_kept_path(const Item *item)
{
    return item->path + item->kept_from;
}

enum { MAX_IGNORED_KINDS = 64 };

typedef struct {
    const FileListParams *params;
    Key output_directory; /* which walks stay out of; all zeros if there is none */
    DirectoryCursor cursor;
    NamePool names;
    Item *items;
    size_t count, capacity;
    size_t directories_walked, directories_passed;
    IgnoredFiles ignored[MAX_IGNORED_KINDS];
    int ignored_kinds;
} Listing;

/* `listing` starts as zeros. It has to be freed even on failure. */
bool listing_gather(Listing *listing, const FileListParams *params, const char *output_directory,
                    Error *err);
/* Gives every item whose file is there its inode and stamp. */
void listing_look_at_all(Listing *listing);
void listing_free(Listing *listing);

/* Adds an item whose path is `directory` followed by `name`, or returns NULL. */
Item *listing_add(Listing *listing, ItemKind kind, const char *directory, const char *name,
                  Error *err);
/* Adds a directory's pictures, in the order of their names' bytes, and then its subdirectories'. */
bool listing_walk(Listing *listing, const char *directory, Error *err);
