#include "files/listing/name_index.h"

bool name_index_look_up(const NameIndex *index, const Directory *directory, const char *name,
                        size_t claimant, size_t *holder, Error *err)
{
    FoldedName folded;
    fold_name(name, &folded);
    Key key;
    for (size_t attempt = 0;; attempt++) {
        key = directory_name_key(directory, &folded, attempt);
        *holder = key_map_find(index->numbers, key);
        if (*holder == KEY_ABSENT)
            break;
        Path held;
        index->path_of(index->owner, *holder, &held);
        bool same;
        if (!directory_tree_same_name(index->tree, directory, path_name(held.text), name, &same,
                                      err))
            return false;
        if (same)
            return true;
    }
    return claimant == KEY_ABSENT || key_map_set(index->numbers, key, claimant, err);
}

bool name_index_look_up_path(const NameIndex *index, const char *path, size_t claimant,
                             size_t *holder, Error *err)
{
    Directory directory;
    return directory_tree_find(index->tree, path, path_directory_length(path), &directory, err) &&
           name_index_look_up(index, &directory, path_name(path), claimant, holder, err);
}
