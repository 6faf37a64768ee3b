#include "files/listing/listing.h"

#include <fcntl.h>
#include <stdlib.h>

#include "files/stamp.h"

enum { FIRST_CAPACITY = 256, NAMES_A_SAMPLE = 61 };

void listing_init(Listing *listing, const FileListParams *params)
{
    *listing = (Listing){.params = params,
                         .tree.lookalikes.read_only = params->read_only,
                         .size_listener = params->size_listener};
    cursor_init(&listing->cursor);
}

void listing_finish(Listing *listing)
{
    cursor_close(&listing->cursor);
    key_map_free(&listing->output_directories);
    directory_tree_free(&listing->tree);
}

void listing_free(Listing *listing)
{
    listing_finish(listing);
    key_map_free(&listing->walked);
    name_pool_free(&listing->names);
    free(listing->files);
}

ListedFile *listing_add(Listing *listing, ListedKind kind, const char *directory, const char *name,
                        Error *err)
{
    if (listing->count == listing->capacity) {
        size_t capacity = max_size(FIRST_CAPACITY, listing->capacity * 2);
        ListedFile *files = reallocarray(listing->files, capacity, sizeof *files);
        if (!files) {
            error_out_of_memory(err);
            return NULL;
        }
        listing->files = files;
        listing->capacity = capacity;
    }
    const char *path = name_pool_add(&listing->names, directory, name, err);
    if (!path)
        return NULL;
    ListedFile *file = &listing->files[listing->count++];
    *file = (ListedFile){.path = path,
                         .kind = (uint8_t)kind,
                         .named_as = (uint8_t)format_index(format_of_suffix(path_suffix(path))),
                         .content = FORMAT_COUNT};
    return file;
}

void listing_sample(Listing *listing, int directory, const char *name)
{
    SizeListener *listener = &listing->size_listener;
    if (!listener->hear || ++listing->names_seen % NAMES_A_SAMPLE)
        return;
    const ImageFormat *format = format_of_suffix(path_suffix(name));
    struct stat status;
    if (!format || fstatat(directory, name, &status, 0) != 0)
        return;
    size_t bytes = size_mul((size_t)status.st_size, NAMES_A_SAMPLE);
    if (!listener->hear(listener->context, format, bytes / listing->params->shard_count))
        listener->hear = NULL;
}

void listing_shorten(Listing *listing, size_t count)
{
    listing->count = count;
    ListedFile *files = reallocarray(listing->files, count + 1, sizeof *files);
    if (files) {
        listing->files = files;
        listing->capacity = count + 1;
    }
}

bool listing_stat(Listing *listing, const char *path, struct stat *status, bool *is_link)
{
    bool exists = cursor_stat(&listing->cursor, path, status, AT_SYMLINK_NOFOLLOW);
    *is_link = exists && S_ISLNK(status->st_mode);
    return *is_link ? cursor_stat(&listing->cursor, path, status, 0) : exists;
}

void listed_note_status(ListedFile *file, const struct stat *status, bool is_link)
{
    file->inode = key_of_inode(status);
    file->input_stamp = stamp_of(status);
    file->is_link = is_link;
}

bool listing_look_at(Listing *listing, ListedFile *file)
{
    if (!key_equal(file->inode, (Key){0}))
        return true;
    struct stat status;
    bool is_link;
    if (!listing_stat(listing, file->path, &status, &is_link))
        return false;
    listed_note_status(file, &status, is_link);
    return true;
}

bool listing_directory_of(Listing *listing, const char *file, Directory *directory, Error *err)
{
    return directory_tree_find(&listing->tree, file, path_directory_length(file), directory, err);
}
