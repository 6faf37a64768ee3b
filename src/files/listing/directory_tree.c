#include "files/listing/directory_tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "files/directory.h"

static bool find_index(DirectoryTree *tree, const char *path, size_t length, int links,
                       size_t *index, Error *err);

size_t directory_tree_count(const DirectoryTree *tree)
{
    return tree->directories.size / sizeof(Directory);
}

Directory directory_tree_at(const DirectoryTree *tree, size_t index)
{
    return ((const Directory *)tree->directories.data)[index];
}

Key directory_name_key(const Directory *directory, const FoldedName *name, size_t attempt)
{
    return key_of_child((Key){directory->id, attempt}, name->text, name->length);
}

bool directory_tree_same_name(DirectoryTree *tree, const Directory *directory, const char *first,
                              const char *second, bool *same, Error *err)
{
    NamePair pair = {directory->path, !directory->exists, first, second};
    return lookalikes_are_one(&tree->lookalikes, &pair, same, err);
}

/* Gives the directory that is about to be added the id of a sibling with the same name. */
static bool identify_by_name(DirectoryTree *tree, Directory *directory, Error *err)
{
    Directory parent = directory_tree_at(tree, directory->parent);
    FoldedName folded;
    fold_name(directory->name, &folded);
    for (size_t attempt = 0;; attempt++) {
        size_t *index =
            key_map_enter(&tree->by_name, directory_name_key(&parent, &folded, attempt), err);
        if (!index)
            return false;
        if (*index == KEY_ABSENT) {
            *index = directory_tree_count(tree);
            return true;
        }
        Directory sibling = directory_tree_at(tree, *index);
        bool same;
        if (!directory_tree_same_name(tree, &parent, sibling.name, directory->name, &same, err))
            return false;
        if (same) {
            directory->id = sibling.id;
            return true;
        }
    }
}

static bool identify_by_inode(DirectoryTree *tree, Directory *directory, const struct stat *status,
                              Error *err)
{
    size_t *index = key_map_enter(&tree->by_inode, key_of_inode(status), err);
    if (!index)
        return false;
    if (*index == KEY_ABSENT)
        *index = directory_tree_count(tree);
    else
        directory->id = directory_tree_at(tree, *index).id;
    return true;
}

/* `status` is NULL for a missing directory. The root and the working directory have no name. */
static bool add(DirectoryTree *tree, Directory directory, const struct stat *status, size_t *index,
                Error *err)
{
    *index = directory.id = directory_tree_count(tree);
    directory.exists = status != NULL;
    bool has_name = *directory.name && strcmp(directory.name, "..") != 0;
    return (!has_name || identify_by_name(tree, &directory, err)) &&
           (!status || identify_by_inode(tree, &directory, status, err)) &&
           buffer_append(&tree->directories, &directory, sizeof directory, err);
}

/* NOLINTBEGIN(misc-no-recursion): a link's target is a path too, to a depth of MAX_LINKS */

/* The working directory is looked for from the root, so that both ways to it meet. */
static bool add_start(DirectoryTree *tree, bool is_root, size_t *index, Error *err)
{
    char working[PATH_MAX];
    if (!is_root && getcwd(working, sizeof working) &&
        !find_index(tree, working, strlen(working), 0, index, err))
        return false;
    struct stat status = {0};
    stat(is_root ? "/" : ".", &status);
    return add(tree, (Directory){.name = "", .path = is_root ? "/" : ""}, &status, index, err);
}

/* Follows a link by its text, which leads on even where nothing is yet. `*index` stays KEY_ABSENT
 * for the links in /proc whose text is not where they lead. */
static bool follow_link(DirectoryTree *tree, Path target, const struct stat *status, int links,
                        size_t *index, Error *err)
{
    if (links == MAX_LINKS || !link_follow(&target) || target.too_long)
        return true;
    if (!find_index(tree, target.text, target.length, links + 1, index, err))
        return false;
    size_t by_inode = status ? key_map_find(&tree->by_inode, key_of_inode(status)) : *index;
    if (by_inode == KEY_ABSENT ||
        directory_tree_at(tree, by_inode).id != directory_tree_at(tree, *index).id)
        *index = KEY_ABSENT;
    return true;
}

/* Moves `*index` from a directory to its child. */
static bool descend(DirectoryTree *tree, const char *name, size_t length, int links, size_t *index,
                    Error *err)
{
    Directory parent = directory_tree_at(tree, *index);
    if (!parent.exists && component_is_parent(name, length)) {
        *index = parent.parent;
        return true;
    }
    Directory child = {.parent = *index, .path = parent.path};
    Path path;
    path_set(&path, name, length);
    child.name = name_pool_add(&tree->names, "", path.text, err);
    if (!child.name)
        return false;
    path_set(&path, parent.path, strlen(parent.path));
    path_append_text(&path, child.name);

    struct stat status;
    bool is_there = parent.exists && !path.too_long && lstat(path.text, &status) == 0;
    if (is_there && S_ISLNK(status.st_mode)) {
        is_there = stat(path.text, &status) == 0;
        *index = KEY_ABSENT;
        bool loops = !is_there && errno == ELOOP;
        if (!loops && !follow_link(tree, path, is_there ? &status : NULL, links, index, err))
            return false;
        if (*index != KEY_ABSENT)
            return true;
    }
    if (!is_there || !S_ISDIR(status.st_mode))
        return add(tree, child, NULL, index, err);
    child.path = name_pool_add(&tree->names, path.text, "/", err);
    return child.path && add(tree, child, &status, index, err);
}

/* Finds the longest start of the path that is known, and gives its length. */
static bool find_known(DirectoryTree *tree, const char *path, size_t *length, size_t *index,
                       Error *err)
{
    while ((*index = key_map_find(&tree->by_path, key_of_text(path, *length))) == KEY_ABSENT) {
        bool is_root = *length == 1 && path[0] == '/';
        if (is_root || *length == 0)
            return add_start(tree, is_root, index, err) &&
                   key_map_set(&tree->by_path, key_of_text(path, *length), *index, err);
        const char *slash = memrchr(path, '/', *length - 1);
        *length = slash ? (size_t)(slash - path) + 1 : 0;
    }
    return true;
}

static bool find_index(DirectoryTree *tree, const char *path, size_t length, int links,
                       size_t *index, Error *err)
{
    size_t done = length;
    if (!find_known(tree, path, &done, index, err))
        return false;
    while (done < length) {
        const char *name = path + done, *slash = memchr(name, '/', length - done);
        size_t name_length = slash ? (size_t)(slash - name) : length - done;
        done += name_length + (slash != NULL);
        bool stays = name_length == 0 || (name_length == 1 && *name == '.');
        if ((!stays && !descend(tree, name, name_length, links, index, err)) ||
            !key_map_set(&tree->by_path, key_of_text(path, done), *index, err))
            return false;
    }
    return true;
}

/* NOLINTEND(misc-no-recursion) */

bool directory_tree_find(DirectoryTree *tree, const char *path, size_t length, Directory *found,
                         Error *err)
{
    size_t index;
    if (!find_index(tree, path, length, 0, &index, err))
        return false;
    *found = directory_tree_at(tree, index);
    return true;
}

void directory_tree_free(DirectoryTree *tree)
{
    buffer_free(&tree->directories);
    key_map_free(&tree->by_path);
    key_map_free(&tree->by_inode);
    key_map_free(&tree->by_name);
    name_pool_free(&tree->names);
    lookalikes_free(&tree->lookalikes);
    *tree = (DirectoryTree){0};
}
