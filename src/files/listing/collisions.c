#include "files/listing/collisions.h"

#include <string.h>
#include <unistd.h>

#include "files/stamp.h"

static bool differ_in_suffix(const ListedFile *a, const ListedFile *b)
{
    return strcmp(path_suffix(a->path), path_suffix(b->path)) != 0;
}

/* `first` is not the log, which is claimed last. */
static bool refuse_pair(const Claims *claims, size_t first, size_t second, Error *err)
{
    Path name, other;
    claims_given_path(claims, first, &name);
    claims_given_path(claims, second, &other);
    error_set(err, ERR_USAGE, "%s and %s would both be written to %s",
              listed_label(claims_input(claims, first)),
              second == THE_LOG ? "the log" : listed_label(claims_input(claims, second)),
              output_label(&name));
    if (strcmp(name.text, other.text) != 0)
        error_hint(err, "%s is the same file", output_label(&other));
    else if (second != THE_LOG &&
             differ_in_suffix(claims_input(claims, first), claims_input(claims, second)))
        error_hint(err, "--exclude one, or name outputs by {file}, as in -o 'out/{file}.{ext}'");
    return false;
}

static bool claim_inode(Claims *claims, size_t writer, const struct stat *status, Error *err)
{
    /* A terminal or a socket may well be read and written at once. */
    if (S_ISCHR(status->st_mode) || S_ISSOCK(status->st_mode) || S_ISDIR(status->st_mode))
        return true;
    size_t *holder = key_map_enter(&claims->by_inode, key_of_inode(status), err);
    if (!holder)
        return false;
    /* Outputs are replaced, which parts hard links. The log is written into, which does not. */
    if (*holder != NO_WRITER && writer == THE_LOG)
        return refuse_pair(claims, *holder, writer, err);
    *holder = writer;
    return true;
}

static bool note_stamp(Claims *claims, size_t writer, const struct stat *status, Error *err)
{
    if (!claims->output_stamps)
        claims->output_stamps =
            allocate_zeroed(claims_output_count(claims) * sizeof(uint64_t), err);
    if (claims->output_stamps)
        claims->output_stamps[writer] = stamp_of(status);
    return claims->output_stamps != NULL;
}

static bool claim_old_file(Claims *claims, size_t writer, const Directory *directory,
                           const char *name, Error *err)
{
    size_t *has_files = key_map_enter(&claims->directories, (Key){.low = directory->id}, err);
    if (!has_files)
        return false;
    if (*has_files == KEY_ABSENT)
        *has_files = !directory_is_empty(*directory->path ? directory->path : ".");
    if (!*has_files)
        return true;
    claims->meets_old_files = true;
    Path path;
    path_set(&path, directory->path, strlen(directory->path));
    path_append_text(&path, name);
    struct stat status;
    if (!cursor_stat(&claims->listing->cursor, path.text, &status, 0))
        return true;
    if (writer != THE_LOG && !note_stamp(claims, writer, &status, err))
        return false;
    /* Where one output is there, most will be. */
    return key_map_reserve(&claims->by_inode, claims_output_count(claims) + 1, err) &&
           claim_inode(claims, writer, &status, err);
}

/* Whether two inputs spell one name in one directory. */
static bool is_same_input(Listing *listing, const ListedFile *a, const ListedFile *b, bool *same,
                          Error *err)
{
    Directory of_a, of_b;
    if (!listing_directory_of(listing, a->path, &of_a, err) ||
        !listing_directory_of(listing, b->path, &of_b, err))
        return false;
    const char *name_a = path_name(a->path), *name_b = path_name(b->path);
    FoldedName folded_a, folded_b;
    fold_name(name_a, &folded_a);
    fold_name(name_b, &folded_b);
    *same = of_a.exists && key_equal(directory_name_key(&of_a, &folded_a, 0),
                                     directory_name_key(&of_b, &folded_b, 0));
    return !*same || directory_tree_same_name(&listing->tree, &of_a, name_a, name_b, same, err);
}

static bool settle_dispute(Claims *claims, size_t first, size_t second, Error *err)
{
    if (second == THE_LOG)
        return refuse_pair(claims, first, second, err);
    ListedFile *holder = claims_input(claims, first), *claimant = claims_input(claims, second);
    const Destination *destination = claims_destination(claims, second);
    bool is_repeat = destination->kind == TO_INPUT;
    if (!is_repeat && destination == claims_destination(claims, first) &&
        !is_same_input(claims->listing, holder, claimant, &is_repeat, err))
        return false;
    if (is_repeat)
        claimant->kind = LISTED_REPEATED;
    else if (destination_renames(destination, claimant))
        claimant->listing_errno = OUTPUT_NAME_IS_TAKEN;
    else
        return refuse_pair(claims, first, second, err);
    return true;
}

static bool claim_file(Claims *claims, size_t writer, Error *err)
{
    Path path;
    claims_written_path(claims, writer, &path);
    if (path.too_long)
        return true; /* nor will it be possible to write it */
    const char *name = path_name(path.text);
    Directory directory;
    size_t holder;
    if (!listing_directory_of(claims->listing, path.text, &directory, err) ||
        !claims_look_up(claims, &directory, name, writer, &holder, err))
        return false;
    if (holder != NO_WRITER)
        return settle_dispute(claims, holder, writer, err);
    return !directory.exists || claim_old_file(claims, writer, &directory, name, err);
}

static bool claim_standard_output(Claims *claims, size_t writer, Error *err)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) != 0 || claim_inode(claims, writer, &status, err);
}

static bool claim_output(Claims *claims, size_t writer, Error *err)
{
    const ListedFile *input = claims_input(claims, writer);
    DestinationKind kind = claims_destination(claims, writer)->kind;
    if (input->listing_errno || input->kind == LISTED_REPEATED || kind == TO_NOWHERE)
        return true;
    return kind == TO_STANDARD_OUTPUT ? claim_standard_output(claims, writer, err)
                                      : claim_file(claims, writer, err);
}

static bool claim_log(Claims *claims, Error *err)
{
    const char *log_path = claims->listing->params->log_path;
    if (!log_path)
        return true;
    if (path_is_standard(log_path))
        return claim_standard_output(claims, THE_LOG, err);
    struct stat status;
    return (stat(log_path, &status) == 0 && S_ISCHR(status.st_mode)) ||
           claim_file(claims, THE_LOG, err);
}

/* The tree's missing directories are those that the run would have to make. */
static bool check_new_directories(Claims *claims, Error *err)
{
    const DirectoryTree *tree = &claims->listing->tree;
    for (size_t i = 0; i < directory_tree_count(tree); i++) {
        Directory directory = directory_tree_at(tree, i);
        if (directory.exists)
            continue;
        Directory parent = directory_tree_at(tree, directory.parent);
        size_t holder;
        if (!claims_look_up(claims, &parent, directory.name, NO_WRITER, &holder, err))
            return false;
        if (holder != NO_WRITER) {
            Path name;
            claims_given_path(claims, holder, &name);
            return error_set(err, ERR_USAGE, "%s would have to be both a file and a directory",
                             name.text);
        }
    }
    return true;
}

static bool claim_outputs(Claims *claims, bool renamed, Error *err)
{
    for (size_t i = 0; i < claims_output_count(claims); i++)
        if (destination_renames(claims_destination(claims, i), claims_input(claims, i)) ==
                renamed &&
            !claim_output(claims, i, err))
            return false;
    return true;
}

/* Files that are renamed unasked come last, so that a.heic cannot take the name from a.jpg. */
bool refuse_collisions(Claims *claims, Error *err)
{
    return key_map_reserve(&claims->by_name, claims_output_count(claims) + 1, err) &&
           claim_outputs(claims, false, err) && claim_outputs(claims, true, err) &&
           claim_log(claims, err) && check_new_directories(claims, err);
}
