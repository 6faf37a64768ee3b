#include "files/listing/gather.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "files/listing/list_file.h"
#include "files/listing/walk.h"

static bool stays_below(const char *path)
{
    if (path[0] == '/')
        return false;
    for (size_t length; (length = path_next_component(&path)) > 0; path += length)
        if (component_is_parent(path, length))
            return false;
    return true;
}

static bool choose_kept_path(const FileListParams *params, ListedFile *file, Error *err)
{
    const char *kept = path_name(file->path);
    if (params->parents && !params->in_place) {
        if (!stays_below(file->path))
            return error_set(err, ERR_USAGE, "%s: --parents needs a relative path without '..'",
                             file->path);
        kept = file->path;
        path_next_component(&kept);
    }
    file->kept_from = (uint16_t)min_size((size_t)(kept - file->path), PATH_MAX);
    return true;
}

static bool add_named(Listing *listing, const char *path, Error *err)
{
    struct stat status;
    bool is_link;
    int code = listing_stat(listing, path, &status, &is_link) ? 0 : errno;
    if (code == 0 && S_ISDIR(status.st_mode))
        return walk_directory(listing, path, err);

    listing_sample(listing, AT_FDCWD, path);
    /* In a list, "-" is a file like any other. */
    ListedFile *file =
        listing_add(listing, LISTED_BY_NAME, path_is_standard(path) ? "./" : "", path, err);
    if (!file)
        return false;
    if (code == 0) {
        listed_note_status(file, &status, is_link);
        if (listing->params->in_place && !S_ISREG(status.st_mode))
            code = NOT_A_REGULAR_FILE;
    }
    file->listing_errno = (int16_t)code;
    return choose_kept_path(listing->params, file, err);
}

/* A long list would wait for each file to be looked at, so a picture's name is taken on trust. */
static bool add_from_list(void *context, const char *path, Error *err)
{
    Listing *listing = context;
    if (listing->params->in_place || !format_of_suffix(path_suffix(path)))
        return add_named(listing, path, err);
    listing_sample(listing, AT_FDCWD, path);
    ListedFile *file = listing_add(listing, LISTED_BY_NAME, "", path, err);
    return file && choose_kept_path(listing->params, file, err);
}

static bool add_inputs(Listing *listing, Error *err)
{
    const FileListParams *params = listing->params;
    if (params->has_source)
        return listing_add(listing, LISTED_SOURCE, "", "", err) != NULL;
    for (int i = 0; i < params->operand_count; i++) {
        const char *operand = params->operands[i];
        bool added = path_is_standard(operand)
                         ? listing_add(listing, LISTED_STANDARD_INPUT, "", "-", err) != NULL
                         : add_named(listing, operand, err);
        if (!added)
            return false;
    }
    size_t first_in_list = listing->count;
    if (params->list_path &&
        !list_file_read(params->list_path, params->null_separated, add_from_list, listing, err))
        return false;
    for (size_t i = first_in_list; i < listing->count; i++)
        listing->files[i].is_in_list = listing->files[i].kind == LISTED_BY_NAME;
    return true;
}

static int most_frequent_first(const void *left, const void *right)
{
    const IgnoredFiles *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->extension, b->extension);
}

static bool note_output_directory(Listing *listing, const Path *path, Error *err)
{
    Directory directory;
    return directory_tree_find(&listing->tree, path->text, path->length, &directory, err) &&
           (!directory.exists ||
            key_map_set(&listing->output_directories, (Key){.low = directory.id}, 0, err));
}

static bool note_output_directories(Listing *listing, const Destinations *destinations, Error *err)
{
    if (!destinations_directory(destinations))
        return true;
    for (size_t i = 0; i < destinations->count; i++)
        if (!note_output_directory(listing, &destinations->at[i].directory, err))
            return false;
    return note_output_directory(listing, &destinations->directory, err);
}

bool gather_inputs(Listing *listing, const Destinations *destinations, Error *err)
{
    if (!note_output_directories(listing, destinations, err))
        return false;
    bool added = add_inputs(listing, err);
    qsort(listing->ignored, (size_t)listing->ignored_kinds, sizeof listing->ignored[0],
          most_frequent_first);
    return added;
}
