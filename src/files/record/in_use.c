#include "files/record/in_use.h"

#include <string.h>
#include <unistd.h>

#include "files/directory.h"
#include "files/listing/name_index.h"

/* As for claims, inodes find links, and names are all that FUSE can be trusted with. */
typedef struct {
    StaleFiles *stale;
    DirectoryTree tree;
    DirectoryCursor cursor;
    KeyMap by_name, by_inode;
    NameIndex names;
} Finder;

static void path_of_stale(const void *stale, size_t index, Path *path)
{
    const char *text = stale_at(stale, index)->path;
    path_set(path, text, strlen(text));
}

static bool enter(Finder *finder, size_t index, Error *err)
{
    StaleFile *file = stale_at(finder->stale, index);
    struct stat status;
    size_t holder;
    if (!name_index_look_up_path(&finder->names, file->path, index, &holder, err))
        return false;
    /* Of a file that is listed under two spellings, the first is the one that counts. */
    if (holder != KEY_ABSENT || !cursor_stat(&finder->cursor, file->path, &status, 0)) {
        file->use = USED;
        return true;
    }
    return key_map_set(&finder->by_inode, key_of_inode(&status), index, err);
}

static void mark(const Finder *finder, size_t index, Use use)
{
    if (index != KEY_ABSENT && stale_at(finder->stale, index)->use < use)
        stale_at(finder->stale, index)->use = use;
}

static bool note_use(Finder *finder, const char *path, Use use, Error *err)
{
    if (!path || !*path)
        return true;
    struct stat status;
    if (cursor_stat(&finder->cursor, path, &status, 0))
        mark(finder, key_map_find(&finder->by_inode, key_of_inode(&status)), use);
    Path target;
    path_set(&target, path, strlen(path));
    link_follow_all(&target);
    size_t holder;
    if (!name_index_look_up_path(&finder->names, target.text, KEY_ABSENT, &holder, err))
        return false;
    mark(finder, holder, use);
    return true;
}

static bool note_input(Finder *finder, const FileList *list, size_t index, Error *err)
{
    FileEntry entry = {0};
    for (int variant = 0; variant < file_list_variant_count(list); variant++)
        if (file_list_entry(list, index, variant, &entry, &(Error){0}) &&
            !note_use(finder, entry.output, USED, err))
            return false;
    return note_use(finder, entry.input, USED_AS_INPUT, err);
}

static bool note_other_files(Finder *finder, const FileListParams *params, Error *err)
{
    for (const char *const *path = params->also_read; path && *path; path++)
        if (!note_use(finder, *path, USED, err))
            return false;
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0)
        mark(finder, key_map_find(&finder->by_inode, key_of_inode(&status)), USED);
    return note_use(finder, params->list_path, USED, err) &&
           note_use(finder, params->log_path, USED, err);
}

bool find_uses(StaleFiles *stale, const FileList *list, Error *err)
{
    if (stale_count(stale) == 0)
        return true;
    const FileListParams *params = file_list_params(list);
    Finder finder = {.stale = stale, .tree.lookalikes.read_only = params->read_only};
    finder.names = (NameIndex){&finder.tree, &finder.by_name, path_of_stale, stale};
    cursor_init(&finder.cursor);

    bool done = true;
    for (size_t i = 0; done && i < stale_count(stale); i++)
        done = enter(&finder, i, err);
    for (size_t i = 0; done && i < file_list_count_in_all_shards(list); i++)
        done = note_input(&finder, list, i, err);
    done = done && note_other_files(&finder, params, err);

    cursor_close(&finder.cursor);
    directory_tree_free(&finder.tree);
    key_map_free(&finder.by_name);
    key_map_free(&finder.by_inode);
    return done;
}
