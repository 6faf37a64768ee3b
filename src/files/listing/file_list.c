#include "files/listing/file_list.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "files/listing/survey.h"

struct FileList {
    Destination destination;
    Listing listing;
    bool found_nothing;
};

static bool admit_inputs(FileList *list, Error *err)
{
    const Destination *destination = &list->destination;
    size_t count = list->listing.count;
    if (count > 1 && destination->kind == TO_STANDARD_OUTPUT)
        return error_set(err, ERR_USAGE, "standard output takes one picture, but there are %zu",
                         count);
    if (count > 1 && destination->kind == TO_FILE)
        return error_set(err, ERR_USAGE,
                         "%s is one file, but there are %zu inputs; give -o a directory or a "
                         "template",
                         destination->text, count);
    for (size_t i = 0; i < count; i++)
        if (!destination_admit(destination, &list->listing.items[i], err))
            return false;
    return true;
}

static bool is_in_shard(const Item *item, const FileListParams *params)
{
    if (params->shard_count <= 1)
        return true;
    /* Over the components, so that "a//b" and "a/./b" go where "a/b" does. */
    uint32_t crc = 0;
    const char *at = item_kept_path(item), *separator = "";
    for (size_t length; (length = path_next_component(&at)) > 0; at += length, separator = "/")
        crc = libdeflate_crc32(libdeflate_crc32(crc, separator, strlen(separator)), at, length);
    return crc % params->shard_count == params->shard_index - 1;
}

static void keep_own_work(Listing *listing, const FileListParams *params)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const Item *item = &listing->items[i];
        if (item->kind != ITEM_REPEATED && is_in_shard(item, params))
            listing->items[kept++] = *item;
    }
    listing->count = kept;
}

FileList *file_list_build(const FileListParams *params, Error *err)
{
    FileList *list = allocate_zeroed(sizeof *list, err);
    if (!list)
        return NULL;
    Listing *listing = &list->listing;
    if (!destination_parse(&list->destination, params, err) ||
        !listing_gather(listing, params, file_list_output_directory(list), err) ||
        !admit_inputs(list, err) || !survey_outputs(listing, &list->destination, err)) {
        file_list_free(list);
        return NULL;
    }
    list->found_nothing = listing->directories_walked > 0 && listing->count == 0;
    keep_own_work(listing, params);
    return list;
}

void file_list_free(FileList *list)
{
    if (list)
        listing_free(&list->listing);
    free(list);
}

size_t file_list_count(const FileList *list)
{
    return list->listing.count;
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
    return destination_directory(&list->destination);
}

int file_list_ignored(const FileList *list, const IgnoredFiles **ignored)
{
    *ignored = list->listing.ignored;
    return list->listing.ignored_kinds;
}

bool file_list_entry(const FileList *list, size_t index, FileEntry *entry, Error *err)
{
    const Item *item = &list->listing.items[index];
    Path output;
    destination_name(&list->destination, item, &output);
    bool too_long = output.too_long || strlen(path_name(output.text)) > NAME_MAX;
    if (too_long)
        path_truncate(&output, 0);

    entry->input = item->kind == ITEM_SOURCE ? NULL : item->path;
    entry->walked = item->kind == ITEM_WALKED || item->kind == ITEM_WALKED_LINK;
    entry->listing_errno = item->listing_errno;
    memcpy(entry->output, output.text, output.length + 1);
    entry->format = destination_format(&list->destination, item, output.text);
    entry->input_stamp = item->input_stamp;
    entry->output_stamp = item->output_stamp;
    return !too_long || error_from_errno(err, ERR_OUTPUT, ENAMETOOLONG, "cannot name its output");
}
