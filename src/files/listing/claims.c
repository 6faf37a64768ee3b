#include "files/listing/claims.h"

#include <string.h>

#include "files/listing/name_index.h"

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

static void path_of_writer(const void *claims, size_t writer, Path *path)
{
    claims_written_path(claims, writer, path);
}

bool claims_look_up(Claims *claims, const Directory *directory, const char *name, size_t claimant,
                    size_t *holder, Error *err)
{
    NameIndex index = {&claims->listing->tree, &claims->by_name, path_of_writer, claims};
    return name_index_look_up(&index, directory, name, claimant, holder, err);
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
