/* The run's inputs, and the names of each one's outputs. */
#pragma once

#include <limits.h>

#include "core/error.h"
#include "files/listing/params.h"
#include "files/path.h"

/* It never changes once built, so threads may share it. */
typedef struct FileList FileList;

/* Lists the inputs and refuses, as ERR_USAGE, outputs that collide or that the run reads. It leaves
 * nothing on the disk. What cannot be listed becomes an entry that fails when it is opened. */
FileList *file_list_build(const FileListParams *params, Error *err);
void file_list_free(FileList *list); /* accepts NULL */

size_t file_list_count(const FileList *list); /* of inputs */
size_t file_list_output_count(const FileList *list);
/* The other shards' inputs have the indices after this run's. */
size_t file_list_count_in_all_shards(const FileList *list);
int file_list_variant_count(const FileList *list);
/* Those that it was built from, which it borrows. */
const FileListParams *file_list_params(const FileList *list);
/* A directory that could not be read, in any shard, so that inputs may be missing; or NULL. */
const char *file_list_gap(const FileList *list);
/* A template for all that -o could name, with the names of --each as fields. */
void file_list_output_pattern(const FileList *list, Path *pattern);
/* Whether directories were given and nothing held a picture, as opposed to an empty shard. */
bool file_list_found_nothing(const FileList *list);
/* How many subdirectories were left alone for want of `recursive`. */
size_t file_list_passed_directories(const FileList *list);
/* The directory that -o stands for, or NULL for standard output and in place. */
const char *file_list_output_directory(const FileList *list);

/* Gives the kinds of file that walks passed over, most frequent first, and how many they are. */
int file_list_ignored(const FileList *list, const IgnoredFiles **ignored);
/* Whether any of those would have been taken with `all_formats`. */
bool file_list_ignored_pictures(const FileList *list);

/* One output, and its input. */
typedef struct {
    const char *input;     /* "-" for standard input; NULL with a source stage */
    bool walked;           /* found in a directory, so it has to be a regular file */
    int listing_errno;     /* why it could not be listed, or 0 */
    const char *kept_path; /* the part of `input` that an output directory keeps */
    int variant;
    bool was_listed;           /* the output was among the inputs, and was set aside */
    char output[PATH_MAX];     /* "-" for standard output; empty if the input cannot have one */
    const ImageFormat *format; /* NULL: the input's */
    const ImageFormat *input_named_as;  /* by its extension; or NULL */
    uint64_t input_stamp, output_stamp; /* if the listing came by them: see stamp.h */
} FileEntry;

/* Fails, with `input` set, if the output's name is too long. */
bool file_list_entry(const FileList *list, size_t index, int variant, FileEntry *entry, Error *err);
/* Whether a file under the output's name would lie among the sources: it was set aside, or a walk
 * passed over it for its format or by --exclude. */
bool file_list_is_among_sources(const FileList *list, const FileEntry *entry);
