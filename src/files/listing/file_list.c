#include "files/listing/file_list.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "files/listing/beside.h"
#include "files/listing/collisions.h"
#include "files/listing/gather.h"
#include "files/listing/overwrites.h"
#include "files/stamp.h"

struct FileList {
    Destinations destinations;
    Listing listing; /* with the other shards' files too */
    size_t *order;   /* the indices of this run's files, and then of theirs */
    size_t own_count, total_count;
    bool *were_listed;       /* as set_outputs_aside gives it */
    uint64_t *output_stamps; /* as in Claims */
    bool found_nothing;
};

static bool admit_to(const Destination *destination, Listing *listing, Error *err)
{
    size_t count = listing->count;
    if (count > 1 && destination->kind == TO_STANDARD_OUTPUT)
        return error_set(err, ERR_USAGE, "standard output takes one %s, but there are %zu",
                         listing->params->archives ? "archive" : "picture", count);
    if (count > 1 && destination->kind == TO_FILE)
        return error_set(err, ERR_USAGE,
                         "%s is one file, but there are %zu inputs; give -o a directory or a "
                         "template",
                         destination->text, count);
    for (size_t i = 0; i < count; i++)
        if (!destination_admit(destination, &listing->files[i], err))
            return false;
    return true;
}

static bool admit_inputs(FileList *list, Error *err)
{
    for (size_t i = 0; i < list->destinations.count; i++)
        if (!admit_to(&list->destinations.at[i], &list->listing, err))
            return false;
    return true;
}

static bool set_aside(FileList *list, Error *err)
{
    return !list->listing.params->sets_outputs_aside || !file_list_output_directory(list) ||
           set_outputs_aside(&list->listing, &list->destinations, &list->were_listed, err);
}

/* Makes sure, before anything is written, that the run would destroy nothing. */
static bool check_outputs(FileList *list, Error *err)
{
    Claims claims = {.listing = &list->listing, .destinations = &list->destinations};
    bool safe = refuse_collisions(&claims, err) && refuse_overwrites(&claims, err);
    list->output_stamps = claims.output_stamps;
    claims_free(&claims);
    return safe;
}

static bool is_in_shard(const ListedFile *file, const FileListParams *params)
{
    if (params->shard_count <= 1)
        return true;
    /* Over the components, so that "a//b" and "a/./b" go where "a/b" does. */
    uint32_t crc = 0;
    const char *at = listed_kept_path(file), *separator = "";
    for (size_t length; (length = path_next_component(&at)) > 0; at += length, separator = "/")
        crc = libdeflate_crc32(libdeflate_crc32(crc, separator, strlen(separator)), at, length);
    return crc % params->shard_count == params->shard_index - 1;
}

static void add_to_order(FileList *list, bool own)
{
    const Listing *listing = &list->listing;
    for (size_t i = 0; i < listing->count; i++) {
        const ListedFile *file = &listing->files[i];
        if (file->kind != LISTED_REPEATED && is_in_shard(file, listing->params) == own)
            list->order[list->total_count++] = i;
    }
}

static bool find_own_work(FileList *list, Error *err)
{
    list->order = allocate_zeroed((list->listing.count + 1) * sizeof *list->order, err);
    if (!list->order)
        return false;
    add_to_order(list, true);
    list->own_count = list->total_count;
    add_to_order(list, false);
    return true;
}

FileList *file_list_build(const FileListParams *params, Error *err)
{
    FileList *list = allocate_zeroed(sizeof *list, err);
    if (!list)
        return NULL;
    Listing *listing = &list->listing;
    listing_init(listing, params);
    if (!destinations_parse(&list->destinations, params, err) ||
        !gather_inputs(listing, &list->destinations, err) || !admit_inputs(list, err) ||
        !set_aside(list, err) || !check_outputs(list, err) || !find_own_work(list, err)) {
        file_list_free(list);
        return NULL;
    }
    listing_finish(listing);
    list->found_nothing = listing->directories_walked > 0 && listing->count == 0;
    return list;
}

void file_list_free(FileList *list)
{
    if (!list)
        return;
    destinations_free(&list->destinations);
    listing_free(&list->listing);
    free(list->order);
    free(list->were_listed);
    free(list->output_stamps);
    free(list);
}

size_t file_list_count(const FileList *list)
{
    return list->own_count;
}

size_t file_list_output_count(const FileList *list)
{
    return list->own_count * list->destinations.count;
}

size_t file_list_count_in_all_shards(const FileList *list)
{
    return list->total_count;
}

int file_list_variant_count(const FileList *list)
{
    return (int)list->destinations.count;
}

const FileListParams *file_list_params(const FileList *list)
{
    return list->listing.params;
}

/* A name that is no picture's, and could not be looked at, may be that of a directory. */
const char *file_list_gap(const FileList *list)
{
    for (size_t i = 0; i < list->listing.count; i++) {
        const ListedFile *file = &list->listing.files[i];
        if (file->kind == LISTED_UNREADABLE_DIRECTORY ||
            (file->kind == LISTED_BY_NAME && file->listing_errno > 0 &&
             !format_list[file->named_as]))
            return file->path;
    }
    return NULL;
}

void file_list_output_pattern(const FileList *list, Path *pattern)
{
    const char *text = list->listing.params->output;
    path_set(pattern, text, strlen(text));
    if (list->destinations.at[0].kind == TO_DIRECTORY)
        path_append_text(pattern, "/{dir}/");
    if (!*path_name(pattern->text))
        path_append_text(pattern, "{file}");
}

bool file_list_found_nothing(const FileList *list)
{
    return list->found_nothing;
}

size_t file_list_passed_directories(const FileList *list)
{
    return list->listing.directories_passed;
}

const char *file_list_output_directory(const FileList *list)
{
    return destinations_directory(&list->destinations);
}

int file_list_ignored(const FileList *list, const IgnoredFiles **ignored)
{
    *ignored = list->listing.ignored;
    return list->listing.ignored_kinds;
}

bool file_list_ignored_pictures(const FileList *list)
{
    return list->listing.ignored_pictures;
}

bool file_list_entry(const FileList *list, size_t index, int variant, FileEntry *entry, Error *err)
{
    const ListedFile *file = &list->listing.files[list->order[index]];
    const Destination *destination = &list->destinations.at[variant];
    size_t writer = list->order[index] * list->destinations.count + (size_t)variant;
    Path output;
    destination_name(destination, file, &output);
    bool too_long = output.too_long || strlen(path_name(output.text)) > NAME_MAX;
    if (too_long)
        path_truncate(&output, 0);

    entry->input = file->kind == LISTED_SOURCE ? NULL : file->path;
    entry->kept_path = listed_kept_path(file);
    entry->variant = variant;
    entry->was_listed = list->were_listed && list->were_listed[writer];
    entry->walked = file->kind == LISTED_BY_WALK;
    entry->listing_errno = file->listing_errno;
    memcpy(entry->output, output.text, output.length + 1);
    entry->format = destination_format(destination, file, output.text);
    entry->input_named_as = format_list[file->named_as];
    entry->input_stamp = file->input_stamp;
    entry->output_stamp = list->output_stamps ? list->output_stamps[writer] : NO_STAMP;
    return !too_long || error_from_errno(err, ERR_OUTPUT, ENAMETOOLONG, "cannot name its output");
}

bool file_list_is_among_sources(const FileList *list, const FileEntry *entry)
{
    if (entry->was_listed)
        return true;
    const char *name = path_name(entry->output);
    if (list->listing.walked.count == 0 || name[0] == '.' || !format_of_suffix(path_suffix(name)))
        return false;
    Path directory;
    path_set(&directory, entry->output, path_directory_length(entry->output));
    struct stat status;
    return stat(path_or_dot(&directory), &status) == 0 &&
           key_map_find(&list->listing.walked, key_of_inode(&status)) != KEY_ABSENT;
}
