#include "files/listing/lookalikes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "core/io.h"
#include "files/output/temporary.h"
#include "files/path.h"

static Key key_of_string(const char *text)
{
    return key_of_text(text, strlen(text));
}

static const char *directory_of(const NamePair *pair)
{
    return *pair->directory ? pair->directory : ".";
}

static bool remember(KeyMap *set, const char *text, Error *err)
{
    return key_map_set(set, key_of_string(text), 0, err);
}

static bool is_among(const KeyMap *set, const char *text)
{
    return key_map_find(set, key_of_string(text)) != KEY_ABSENT;
}

static bool list_entries(Lookalikes *lookalikes, const char *path, Error *err)
{
    if (key_equal(lookalikes->listed, key_of_string(path)))
        return true;
    key_map_free(&lookalikes->entries);
    lookalikes->listed = key_of_string(path);
    DIR *directory = opendir(path);
    lookalikes->could_list = directory != NULL;
    if (!directory)
        return errno != ENOMEM || error_out_of_memory(err);
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(directory));)
        done = remember(&lookalikes->entries, entry->d_name, err);
    closedir(directory);
    return done;
}

static void path_inside(const char *directory, const char *name, Path *path)
{
    path_set(path, directory, strlen(directory));
    path_join(path, name, strlen(name));
}

static bool look_up(int from, const char *directory, const char *name, struct stat *status)
{
    Path path;
    path_inside(directory, name, &path);
    return fstatat(from, path.text, status, AT_SYMLINK_NOFOLLOW) == 0;
}

typedef struct {
    const NamePair *pair;
    int directory;
    bool are_one;
} Trial;

/* Makes the first name in a scratch directory, looks for the second, and clears both away. */
static bool run_trial(void *context, const char *scratch)
{
    Trial *trial = context;
    if (mkdirat(trial->directory, scratch, S_IRWXU) != 0)
        return false;
    Path file;
    path_inside(scratch, trial->pair->first, &file);
    io_close(io_open(trial->directory, file.text, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
    struct stat status;
    trial->are_one = look_up(trial->directory, scratch, trial->pair->second, &status);
    unlinkat(trial->directory, file.text, 0);
    unlinkat(trial->directory, scratch, AT_REMOVEDIR);
    return true;
}

/* Where this cannot write, neither can the outputs be written. */
static bool are_one_by_trial(const NamePair *pair)
{
    Trial trial = {.pair = pair,
                   .directory = io_open(AT_FDCWD, directory_of(pair), O_PATH | O_DIRECTORY, 0)};
    Temporary temporary;
    temporary_register(&temporary);
    temporary_make(&temporary, trial.directory, run_trial, &trial);
    temporary_unregister(&temporary);
    io_close(trial.directory);
    return trial.are_one;
}

static bool ask_disk(Lookalikes *lookalikes, const NamePair *pair, bool *are_one, Error *err)
{
    /* That a name is not found proves nothing, since the answer may come from a cache. */
    struct stat first, second;
    if (pair->is_deeper || !look_up(AT_FDCWD, pair->directory, pair->first, &first) ||
        !look_up(AT_FDCWD, pair->directory, pair->second, &second)) {
        *are_one = !lookalikes->read_only && are_one_by_trial(pair);
        return true;
    }
    if (!list_entries(lookalikes, directory_of(pair), err))
        return false;
    /* A directory lists each file under one spelling. */
    const KeyMap *entries = &lookalikes->entries;
    *are_one = lookalikes->could_list
                   ? !is_among(entries, pair->first) || !is_among(entries, pair->second)
                   : key_equal(key_of_inode(&first), key_of_inode(&second));
    return true;
}

bool lookalikes_are_one(Lookalikes *lookalikes, const NamePair *pair, bool *are_one, Error *err)
{
    *are_one = strcmp(pair->first, pair->second) == 0;
    bool differ_in_case = strcasecmp(pair->first, pair->second) == 0;
    if (*are_one || (differ_in_case && is_among(&lookalikes->keep_case, pair->directory)))
        return true;
    if (!ask_disk(lookalikes, pair, are_one, err))
        return false;
    /* One answer serves the whole directory, unless it was only assumed. */
    bool keeps_case = differ_in_case && !*are_one && !lookalikes->read_only;
    return !keeps_case || remember(&lookalikes->keep_case, pair->directory, err);
}

void lookalikes_free(Lookalikes *lookalikes)
{
    key_map_free(&lookalikes->keep_case);
    key_map_free(&lookalikes->entries);
}
