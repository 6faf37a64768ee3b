/* The inputs that have been found so far, and what is known of them and their directories. */
#pragma once

#include "files/directory.h"
#include "files/listing/directory_tree.h"
#include "files/listing/name_pool.h"
#include "files/listing/params.h"

typedef enum {
    LISTED_BY_NAME,
    LISTED_BY_WALK,
    LISTED_UNREADABLE_DIRECTORY,
    LISTED_STANDARD_INPUT,
    LISTED_SOURCE,
    LISTED_REPEATED, /* another file does the same work */
} ListedKind;

typedef struct {
    const char *path;
    Key inode; /* all zeros until the file has been looked at */
    uint64_t input_stamp;
    uint16_t kept_from; /* where the part of the path that the output keeps begins */
    int16_t listing_errno;
    uint8_t kind;        /* a ListedKind */
    uint8_t named_as;    /* the format_index that its extension gives */
    uint8_t content;     /* a format_index, where the output's name depends on it */
    bool is_link : 1;    /* known once it has been walked or looked at */
    bool is_in_list : 1; /* -T named it */
} ListedFile;

static inline const char *listed_kept_path(const ListedFile *file)
{
    return file->path + file->kept_from;
}

enum { MAX_IGNORED_KINDS = 64 };

typedef struct {
    const FileListParams *params;
    KeyMap output_directories; /* by id, those that exist. Walks stay out of them */
    KeyMap walked;             /* by inode, the directories read, if outputs are set aside */
    DirectoryTree tree;
    DirectoryCursor cursor;
    NamePool names;
    ListedFile *files;
    size_t count, capacity;
    size_t directories_walked, directories_passed;
    IgnoredFiles ignored[MAX_IGNORED_KINDS];
    int ignored_kinds;
    bool ignored_pictures;
    SizeListener size_listener;
    size_t names_seen;
} Listing;

void listing_init(Listing *listing, const FileListParams *params);
/* Lets go of all but the files and `walked`, once no more is to be looked at. */
void listing_finish(Listing *listing);
void listing_free(Listing *listing);

/* Adds a file whose path is `directory` followed by `name`, or returns NULL. */
ListedFile *listing_add(Listing *listing, ListedKind kind, const char *directory, const char *name,
                        Error *err);

/* Counts an input's name as it is found, and now and then tells the listener of its size. */
void listing_sample(Listing *listing, int directory, const char *name);

/* Keeps the first `count` files. */
void listing_shorten(Listing *listing, size_t count);

/* As stat, and at no cost for other files it tells whether the path names a link. */
bool listing_stat(Listing *listing, const char *path, struct stat *status, bool *is_link);
void listed_note_status(ListedFile *file, const struct stat *status, bool is_link);
/* Gives the file its inode and stamp, unless it has them. False if it is not there. */
bool listing_look_at(Listing *listing, ListedFile *file);
bool listing_directory_of(Listing *listing, const char *file, Directory *directory, Error *err);
