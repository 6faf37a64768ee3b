#include "files/listing/claims.h"

#include <string.h>

void claims_given_path(const Claims *claims, size_t writer, Path *path)
{
    const char *log_path = claims->listing->params->log_path;
    if (writer == THE_LOG)
        path_set(path, log_path, strlen(log_path));
    else
        destination_name(claims_destination(claims, writer), claims_input(claims, writer), path);
}

void claims_written_path(const Claims *claims, size_t writer, Path *path)
{
    claims_given_path(claims, writer, path);
    bool follows = writer == THE_LOG
                       ? !link_is_descriptor(path->text)
                       : claims->listing->params->in_place && claims_input(claims, writer)->is_link;
    if (follows)
        link_follow_all(path);
}

bool claims_look_up(Claims *claims, const Directory *directory, const char *name, size_t claimant,
                    size_t *holder, Error *err)
{
    FoldedName folded;
    fold_name(name, &folded);
    Key key;
    for (size_t attempt = 0;; attempt++) {
        key = directory_name_key(directory, &folded, attempt);
        *holder = key_map_find(&claims->by_name, key);
        if (*holder == NO_WRITER)
            break;
        Path held;
        claims_written_path(claims, *holder, &held);
        bool same;
        if (!directory_tree_same_name(&claims->listing->tree, directory, path_name(held.text), name,
                                      &same, err))
            return false;
        if (same)
            return true;
    }
    return claimant == NO_WRITER || key_map_set(&claims->by_name, key, claimant, err);
}

bool claims_may_replace_in(const Claims *claims, const Directory *directory)
{
    return key_map_find(&claims->directories, (Key){.low = directory->id}) == true;
}

void claims_free(Claims *claims)
{
    key_map_free(&claims->directories);
    key_map_free(&claims->by_name);
    key_map_free(&claims->by_inode);
}

const char *listed_label(const ListedFile *file)
{
    if (file->kind == LISTED_SOURCE)
        return "the generated picture";
    return file->kind == LISTED_STANDARD_INPUT ? "standard input" : file->path;
}

const char *output_label(const Path *output)
{
    return path_is_standard(output->text) ? "standard output" : output->text;
}
