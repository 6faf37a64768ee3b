#include "files/listing/overwrites.h"

#include <string.h>
#include <unistd.h>

#include "files/stamp.h"

/* Through this link, a file that was redirected to standard input has a name. */
#define STANDARD_INPUT_LINK "/proc/self/fd/0"

typedef struct {
    const char *path, *label;
    bool is_link;
    Key inode;
} FileRead;

static bool find_writer(Claims *claims, const FileRead *file, size_t *writer, Error *err)
{
    *writer = key_map_find(&claims->by_inode, file->inode);
    if (*writer != NO_WRITER)
        return true;
    Path target;
    path_set(&target, file->path, strlen(file->path));
    if (file->is_link)
        link_follow_all(&target);
    Directory directory;
    if (!listing_directory_of(claims->listing, target.text, &directory, err))
        return false;
    return !claims_may_replace_in(claims, &directory) ||
           claims_look_up(claims, &directory, path_name(target.text), NO_WRITER, writer, err);
}

static bool check_file(Claims *claims, const FileRead *file, Error *err)
{
    size_t writer;
    if (!find_writer(claims, file, &writer, err))
        return false;
    /* A list may name a file that is not there, which fails alone. */
    if (writer == NO_WRITER || (key_equal(file->inode, (Key){0}) && access(file->path, F_OK) != 0))
        return true;
    Path name;
    claims_given_path(claims, writer, &name);
    bool is_own_input = writer != THE_LOG && claims_input(claims, writer)->path == file->label;
    return error_set(err, ERR_USAGE, "%s: the %s would overwrite %s, which the run reads%s",
                     output_label(&name), writer == THE_LOG ? "log" : "output", file->label,
                     is_own_input && !claims->listing->params->archives
                         ? "; to replace inputs, use --in-place"
                         : "");
}

static bool check_standard_input(Claims *claims, Error *err)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || S_ISCHR(status.st_mode))
        return true;
    FileRead file = {STANDARD_INPUT_LINK, "standard input", true, key_of_inode(&status)};
    return check_file(claims, &file, err);
}

static bool check_named(Claims *claims, const char *path, Error *err)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISCHR(status.st_mode) ||
           check_file(claims, &(FileRead){path, path, true, key_of_inode(&status)}, err);
}

static bool check_input(Claims *claims, ListedFile *file, Error *err)
{
    if (file->kind == LISTED_STANDARD_INPUT)
        return check_standard_input(claims, err);
    if (file->kind == LISTED_SOURCE || file->listing_errno > 0)
        return true;
    /* While no output seems to be there, inodes could tell nothing and are not fetched. The names
     * are still compared, since FUSE may answer from a cache that another spelling has outdated. */
    if (claims->by_inode.count && !listing_look_at(claims->listing, file))
        return true;
    /* A terminal is written into and not replaced. */
    bool is_special = !key_equal(file->inode, (Key){0}) && file->input_stamp == NO_STAMP;
    if (is_special && key_map_find(&claims->by_inode, file->inode) == NO_WRITER)
        return true;
    return check_file(claims, &(FileRead){file->path, file->path, file->is_link, file->inode}, err);
}

bool refuse_overwrites(Claims *claims, Error *err)
{
    /* Outputs that go to new or empty directories can replace nothing. */
    if (!claims->meets_old_files && claims->by_inode.count == 0)
        return true;
    Listing *listing = claims->listing;
    const FileListParams *params = listing->params;
    for (const char *const *path = params->also_read; path && *path; path++)
        if (!check_named(claims, *path, err))
            return false;
    const char *list = params->list_path;
    if (list && !(path_is_standard(list) ? check_standard_input(claims, err)
                                         : check_named(claims, list, err)))
        return false;
    for (size_t i = 0; !params->in_place && i < listing->count; i++)
        if (!check_input(claims, &listing->files[i], err))
            return false;
    return true;
}
