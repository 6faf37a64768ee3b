/* Names are compared by where they lead: the inode of the nearest directory that exists, and the
 * names below it. Files are looked at one by one only where an output may be there already. */
#include "files/listing/survey.h"

#include <string.h>
#include <unistd.h>

#include "core/buffer.h"
#include "files/stamp.h"

/* A writer is an item's index, or one of these. */
#define THE_LOG (KEY_ABSENT - 1)
#define A_DIRECTORY (KEY_ABSENT - 2)

typedef struct {
    Key key;
    const char *path; /* by which it can be reached now; NULL if it holds no file */
} Directory;

typedef struct {
    Listing *listing;
    const Destination *destination;
    KeyMap writers;     /* of each name that will be written or made */
    KeyMap overwriters; /* of each inode that an output's name leads to now */
    KeyMap spellings;   /* a directory's path, to its index in `directories` */
    Buffer directories;
    NamePool paths;
    DirectoryCursor cursor;
} Survey;

static const char *input_label(const Item *item)
{
    if (item->kind == ITEM_SOURCE)
        return "the generated picture";
    return item->kind == ITEM_STANDARD_INPUT ? "standard input" : item->path;
}

static const char *shown(const Path *output)
{
    return path_is_standard(output->text) ? "standard output" : output->text;
}

static void name_written(const Survey *survey, size_t writer, Path *name)
{
    const char *log_path = survey->listing->params->log_path;
    if (writer == THE_LOG)
        path_set(name, log_path, strlen(log_path));
    else
        destination_name(survey->destination, &survey->listing->items[writer], name);
}

static bool refuse_as_directory(const Survey *survey, size_t writer, Error *err)
{
    Path name;
    name_written(survey, writer, &name);
    return error_set(err, ERR_USAGE, "%s would have to be both a file and a directory", name.text);
}

/* `first` is not the log, which is claimed last. */
static bool refuse_collision(const Survey *survey, size_t first, size_t second, Error *err)
{
    if (first == A_DIRECTORY)
        return refuse_as_directory(survey, second, err);
    const Item *items = survey->listing->items;
    Path name;
    name_written(survey, first, &name);
    return error_set(err, ERR_USAGE, "%s and %s would both be written to %s",
                     input_label(&items[first]),
                     second == THE_LOG ? "the log" : input_label(&items[second]), shown(&name));
}

static bool claim_directory(Survey *survey, Key key, Error *err)
{
    size_t *writer = key_map_enter(&survey->writers, key, err);
    if (!writer)
        return false;
    if (*writer == KEY_ABSENT)
        *writer = A_DIRECTORY;
    return *writer == A_DIRECTORY || refuse_as_directory(survey, *writer, err);
}

static bool examine_directory(Survey *survey, const char *file, Directory *directory, Error *err)
{
    size_t length = path_directory_length(file);
    *directory = (Directory){.key = key_of_text(file, length)};
    DirectoryPlace place;
    if (!directory_locate(file, length, &place))
        return true; /* nor will it be possible to write there */
    directory->key = key_of_inode(&place.status);
    const char *at = place.missing.text;
    for (; (length = path_next_component(&at)) > 0; at += length) {
        directory->key = key_of_child(directory->key, at, length);
        if (!claim_directory(survey, directory->key, err))
            return false;
    }
    if (place.missing.length || directory_is_empty(path_or_dot(&place.existing)))
        return true;
    directory->path = name_pool_add(&survey->paths, place.existing.text, "", err);
    return directory->path != NULL;
}

static bool find_directory(Survey *survey, const char *file, Directory *directory, Error *err)
{
    Key spelling = key_of_text(file, path_directory_length(file));
    size_t *index = key_map_enter(&survey->spellings, spelling, err);
    if (!index)
        return false;
    if (*index != KEY_ABSENT) {
        *directory = ((const Directory *)survey->directories.data)[*index];
        return true;
    }
    *index = survey->directories.size / sizeof *directory;
    return examine_directory(survey, file, directory, err) &&
           buffer_append(&survey->directories, directory, sizeof *directory, err);
}

static bool note_overwritten(Survey *survey, size_t writer, const struct stat *status, Error *err)
{
    /* A terminal or a socket may well be read and written at once. */
    if (S_ISCHR(status->st_mode) || S_ISSOCK(status->st_mode) || S_ISDIR(status->st_mode))
        return true;
    size_t *known = key_map_enter(&survey->overwriters, key_of_inode(status), err);
    if (!known)
        return false;
    /* Outputs are replaced, which parts hard links. The log is written into, which does not. */
    if (*known != KEY_ABSENT && writer == THE_LOG)
        return refuse_collision(survey, *known, writer, err);
    *known = writer;
    return true;
}

static bool look_at_old_file(Survey *survey, size_t writer, const Directory *directory,
                             const char *name, Error *err)
{
    Path path;
    path_set(&path, directory->path, strlen(directory->path));
    path_join(&path, name, strlen(name));
    struct stat status;
    if (!cursor_stat(&survey->cursor, path.text, &status))
        return true;
    if (writer != THE_LOG)
        survey->listing->items[writer].output_stamp = stamp_of(&status);
    /* Where one output is there, most will be. */
    return key_map_reserve(&survey->overwriters, survey->listing->count, err) &&
           note_overwritten(survey, writer, &status, err);
}

static bool is_repeat(const Survey *survey, size_t first, size_t second)
{
    if (first == A_DIRECTORY || second == THE_LOG)
        return false;
    const Item *items = survey->listing->items;
    return survey->destination->kind == TO_INPUT ||
           directory_same_entry(items[first].path, items[second].path);
}

static bool claim_file(Survey *survey, size_t writer, const char *path, Error *err)
{
    Directory directory;
    if (!find_directory(survey, path, &directory, err))
        return false;
    const char *name = path_name(path);
    Key key = key_of_child(directory.key, name, strlen(name));
    size_t *first = key_map_enter(&survey->writers, key, err);
    if (!first)
        return false;
    if (*first != KEY_ABSENT) {
        if (!is_repeat(survey, *first, writer))
            return refuse_collision(survey, *first, writer, err);
        survey->listing->items[writer].kind = ITEM_REPEATED;
        return true;
    }
    *first = writer;
    return !directory.path || look_at_old_file(survey, writer, &directory, name, err);
}

static bool claim_standard_output(Survey *survey, size_t writer, Error *err)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) != 0 || note_overwritten(survey, writer, &status, err);
}

static bool claim_output(Survey *survey, size_t index, Error *err)
{
    const Item *item = &survey->listing->items[index];
    if (item->listing_errno)
        return true;
    if (survey->destination->kind == TO_STANDARD_OUTPUT)
        return claim_standard_output(survey, index, err);
    Path output;
    destination_name(survey->destination, item, &output);
    if (survey->destination->kind == TO_INPUT && item->kind != ITEM_WALKED)
        link_follow_all(&output);
    return output.too_long || claim_file(survey, index, output.text, err);
}

static bool claim_log(Survey *survey, Error *err)
{
    const char *log_path = survey->listing->params->log_path;
    if (!log_path)
        return true;
    if (path_is_standard(log_path))
        return claim_standard_output(survey, THE_LOG, err);
    struct stat status;
    if (stat(log_path, &status) == 0 && S_ISCHR(status.st_mode))
        return true;
    Path path;
    path_set(&path, log_path, strlen(log_path));
    if (!link_is_descriptor(log_path))
        link_follow_all(&path);
    return claim_file(survey, THE_LOG, path.text, err);
}

static bool refuse_overwriting(const Survey *survey, size_t writer, const char *read, Error *err)
{
    Path name;
    name_written(survey, writer, &name);
    bool is_own_input = writer != THE_LOG && survey->listing->items[writer].path == read;
    return error_set(err, ERR_USAGE, "%s: the %s would overwrite %s, which the run reads%s",
                     shown(&name), writer == THE_LOG ? "log" : "output", read,
                     is_own_input ? "; to replace inputs, use --in-place" : "");
}

static bool check_inputs(const Survey *survey, Error *err)
{
    listing_look_at_all(survey->listing);
    for (size_t i = 0; i < survey->listing->count; i++) {
        const Item *item = &survey->listing->items[i];
        size_t writer = key_map_find(&survey->overwriters, item->inode);
        if (writer != KEY_ABSENT)
            return refuse_overwriting(survey, writer, input_label(item), err);
    }
    return true;
}

static bool check_other_file(const Survey *survey, const char *path, bool is_standard, Error *err)
{
    struct stat status;
    if ((is_standard ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return true;
    size_t writer = key_map_find(&survey->overwriters, key_of_inode(&status));
    return writer == KEY_ABSENT ||
           refuse_overwriting(survey, writer, is_standard ? "standard input" : path, err);
}

static bool check_files_read(const Survey *survey, Error *err)
{
    const FileListParams *params = survey->listing->params;
    for (const char *const *path = params->also_read; path && *path; path++)
        if (!check_other_file(survey, *path, false, err))
            return false;
    const char *list = params->list_path;
    if (list && !check_other_file(survey, list, path_is_standard(list), err))
        return false;
    return params->in_place || check_inputs(survey, err);
}

bool survey_outputs(Listing *listing, const Destination *destination, Error *err)
{
    Survey survey = {.listing = listing, .destination = destination};
    cursor_init(&survey.cursor);
    bool safe = key_map_reserve(&survey.writers, listing->count, err);
    for (size_t i = 0; safe && i < listing->count; i++)
        safe = claim_output(&survey, i, err);
    safe = safe && claim_log(&survey, err);
    key_map_free(&survey.writers);
    safe = safe && (survey.overwriters.count == 0 || check_files_read(&survey, err));

    key_map_free(&survey.overwriters);
    key_map_free(&survey.spellings);
    buffer_free(&survey.directories);
    name_pool_free(&survey.paths);
    cursor_close(&survey.cursor);
    return safe;
}
