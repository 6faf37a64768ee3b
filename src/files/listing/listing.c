#include "files/listing/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files/listing/list_file.h"
#include "files/stamp.h"

enum { FIRST_CAPACITY = 256 };

static void note_status(Item *item, const struct stat *status)
{
    item->inode = key_of_inode(status);
    item->input_stamp = stamp_of(status);
}

Item *listing_add(Listing *listing, ItemKind kind, const char *directory, const char *name,
                  Error *err)
{
    if (listing->count == listing->capacity) {
        size_t capacity = max_size(FIRST_CAPACITY, listing->capacity * 2);
        Item *items = reallocarray(listing->items, capacity, sizeof *items);
        if (!items) {
            error_out_of_memory(err);
            return NULL;
        }
        listing->items = items;
        listing->capacity = capacity;
    }
    const char *path = name_pool_add(&listing->names, directory, name, err);
    if (!path)
        return NULL;
    Item *item = &listing->items[listing->count++];
    *item = (Item){.path = path, .kind = (uint8_t)kind};
    return item;
}

static bool stays_below(const char *path)
{
    if (path[0] == '/')
        return false;
    for (size_t length; (length = path_next_component(&path)) > 0; path += length)
        if (component_is_parent(path, length))
            return false;
    return true;
}

static bool choose_kept_path(const FileListParams *params, Item *item, Error *err)
{
    const char *kept = path_name(item->path);
    if (params->parents && !params->in_place) {
        if (!stays_below(item->path))
            return error_set(err, ERR_USAGE, "%s: --parents needs a relative path without '..'",
                             item->path);
        kept = item->path;
        path_next_component(&kept);
    }
    item->kept_from = (uint16_t)min_size((size_t)(kept - item->path), PATH_MAX);
    return true;
}

static bool add_named(Listing *listing, const char *path, Error *err)
{
    struct stat status;
    int code = cursor_stat(&listing->cursor, path, &status) ? 0 : errno;
    if (code == 0 && S_ISDIR(status.st_mode))
        return listing_walk(listing, path, err);

    /* In a list, "-" is a file like any other. */
    Item *item = listing_add(listing, ITEM_LISTED, path_is_standard(path) ? "./" : "", path, err);
    if (!item)
        return false;
    if (code == 0) {
        note_status(item, &status);
        if (listing->params->in_place && !S_ISREG(status.st_mode))
            code = NOT_A_REGULAR_FILE;
    }
    item->listing_errno = (int16_t)code;
    return choose_kept_path(listing->params, item, err);
}

/* A long list would wait for each file to be looked at, so a picture's name is taken on trust. */
static bool add_from_list(void *context, const char *path, Error *err)
{
    Listing *listing = context;
    if (listing->params->in_place || !format_of_suffix(path_suffix(path)))
        return add_named(listing, path, err);
    Item *item = listing_add(listing, ITEM_LISTED, "", path, err);
    return item && choose_kept_path(listing->params, item, err);
}

static bool add_standard_input(Listing *listing, Error *err)
{
    Item *item = listing_add(listing, ITEM_STANDARD_INPUT, "", "-", err);
    struct stat status;
    if (item && fstat(STDIN_FILENO, &status) == 0)
        item->inode = key_of_inode(&status);
    return item != NULL;
}

static bool add_inputs(Listing *listing, Error *err)
{
    const FileListParams *params = listing->params;
    if (params->has_source)
        return listing_add(listing, ITEM_SOURCE, "", "", err) != NULL;
    for (int i = 0; i < params->operand_count; i++) {
        const char *operand = params->operands[i];
        bool added = path_is_standard(operand) ? add_standard_input(listing, err)
                                               : add_named(listing, operand, err);
        if (!added)
            return false;
    }
    return !params->list_path ||
           list_file_read(params->list_path, params->null_separated, add_from_list, listing, err);
}

static int most_frequent_first(const void *left, const void *right)
{
    const IgnoredFiles *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->extension, b->extension);
}

void listing_look_at_all(Listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        Item *item = &listing->items[i];
        bool is_named = item->kind != ITEM_STANDARD_INPUT && item->kind != ITEM_SOURCE;
        struct stat status;
        if (is_named && !item->inode.low && cursor_stat(&listing->cursor, item->path, &status))
            note_status(item, &status);
    }
    cursor_close(&listing->cursor);
}

bool listing_gather(Listing *listing, const FileListParams *params, const char *output_directory,
                    Error *err)
{
    listing->params = params;
    DirectoryPlace place;
    if (output_directory && directory_locate(output_directory, strlen(output_directory), &place) &&
        place.missing.length == 0)
        listing->output_directory = key_of_inode(&place.status);

    cursor_init(&listing->cursor);
    bool added = add_inputs(listing, err);
    cursor_close(&listing->cursor);
    qsort(listing->ignored, (size_t)listing->ignored_kinds, sizeof listing->ignored[0],
          most_frequent_first);
    return added;
}

void listing_free(Listing *listing)
{
    name_pool_free(&listing->names);
    free(listing->items);
}
