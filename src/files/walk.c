/* Finds the pictures in a directory, from the entries' names and types alone where it can. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "files/listing.h"

typedef struct {
    Listing *listing;
    uint16_t root_length;
    const char *directory; /* the one being read, with a slash at its end */
    Buffer pending;        /* a stack of such paths */
    NamePool pending_names;
} Walk;

static IgnoredFiles *find_ignored(Listing *listing, const char *extension)
{
    for (int i = 0; i < listing->ignored_kinds; i++)
        if (strcmp(listing->ignored[i].extension, extension) == 0)
            return &listing->ignored[i];
    return NULL;
}

static void count_ignored(Listing *listing, const char *suffix)
{
    IgnoredFiles kind = {0};
    size_t length = strlen(suffix);
    for (size_t i = 1; i < length && length <= sizeof kind.extension; i++)
        kind.extension[i - 1] = (char)tolower((unsigned char)suffix[i]);
    IgnoredFiles *known = find_ignored(listing, kind.extension);
    if (!known && listing->ignored_kinds >= MAX_IGNORED_KINDS - 1) {
        kind = (IgnoredFiles){0};
        known = find_ignored(listing, "");
    }
    if (!known) {
        known = &listing->ignored[listing->ignored_kinds++];
        *known = kind;
    }
    known->count++;
}

static bool push_directory(Walk *walk, const char *parent, const char *name, Error *err)
{
    Path with_slash;
    path_set(&with_slash, name, strlen(name));
    path_join(&with_slash, "", 0);
    const char *path = name_pool_add(&walk->pending_names, parent, with_slash.text, err);
    return path && buffer_append(&walk->pending, &path, sizeof path, err);
}

static Item *add_item(Walk *walk, ItemKind kind, const char *name, int code, Error *err)
{
    Item *item = listing_add(walk->listing, kind, walk->directory, name, err);
    if (item) {
        item->kept_from = walk->root_length;
        item->listing_errno = (int16_t)code;
    }
    return item;
}

/* A DT_ constant, which is DT_UNKNOWN with errno set if the file cannot be looked at. */
static int type_of(DIR *directory, const char *name, int flags)
{
    struct stat status;
    return fstatat(dirfd(directory), name, &status, flags) == 0 ? (int)IFTODT(status.st_mode)
                                                                : DT_UNKNOWN;
}

static bool take_entry(Walk *walk, DIR *directory, const struct dirent *entry, Error *err)
{
    const char *name = entry->d_name;
    int type = entry->d_type;
    if (type == DT_UNKNOWN)
        type = type_of(directory, name, AT_SYMLINK_NOFOLLOW);
    if (type == DT_DIR) {
        if (walk->listing->params->recursive)
            return push_directory(walk, walk->directory, name, err);
        walk->listing->directories_passed++;
        return true;
    }

    bool is_link = type == DT_LNK;
    if (is_link)
        type = type_of(directory, name, 0);
    if (type == DT_DIR)
        return true;
    int code = type == DT_UNKNOWN ? errno : NOT_A_REGULAR_FILE;
    const char *suffix = path_suffix(name);
    if (format_of_suffix(suffix) == FORMAT_UNKNOWN) {
        count_ignored(walk->listing, suffix);
        return true;
    }
    ItemKind kind = is_link ? ITEM_WALKED_LINK : ITEM_WALKED;
    return add_item(walk, kind, name, type == DT_REG ? 0 : code, err) != NULL;
}

static bool add_unreadable(Walk *walk, Error *err)
{
    return add_item(walk, ITEM_UNREADABLE_DIRECTORY, "", errno, err) != NULL;
}

static bool take_entries(Walk *walk, DIR *directory, Error *err)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno == 0 || add_unreadable(walk, err);
        if (entry->d_name[0] != '.' && !take_entry(walk, directory, entry, err))
            return false;
    }
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const Item *)left)->path, ((const Item *)right)->path);
}

static int last_path_first(const void *left, const void *right)
{
    return strcmp(*(const char *const *)right, *(const char *const *)left);
}

static bool is_output_directory(const Walk *walk, DIR *directory)
{
    struct stat status;
    return fstat(dirfd(directory), &status) == 0 &&
           key_equal(key_of_inode(&status), walk->listing->output_directory);
}

static bool read_directory(Walk *walk, Error *err)
{
    DIR *directory = opendir(walk->directory);
    if (!directory)
        return add_unreadable(walk, err);
    Listing *listing = walk->listing;
    size_t first_item = listing->count, first_pending = walk->pending.size;
    bool is_root = walk->directory[walk->root_length] == '\0';
    bool done =
        (!is_root && is_output_directory(walk, directory)) || take_entries(walk, directory, err);
    closedir(directory);

    if (listing->count > first_item)
        qsort(listing->items + first_item, listing->count - first_item, sizeof(Item), by_path);
    qsort(walk->pending.data + first_pending, (walk->pending.size - first_pending) / sizeof(char *),
          sizeof(char *), last_path_first);
    return done;
}

bool listing_walk(Listing *listing, const char *directory, Error *err)
{
    size_t length = strlen(directory);
    length += directory[length - 1] != '/';
    Walk walk = {.listing = listing, .root_length = (uint16_t)min_size(length, PATH_MAX - 1)};
    listing->directories_walked++;
    bool done = push_directory(&walk, "", directory, err);
    while (done && walk.pending.size) {
        walk.pending.size -= sizeof walk.directory;
        memcpy(&walk.directory, walk.pending.data + walk.pending.size, sizeof walk.directory);
        done = read_directory(&walk, err);
    }
    buffer_free(&walk.pending);
    name_pool_free(&walk.pending_names);
    return done;
}
