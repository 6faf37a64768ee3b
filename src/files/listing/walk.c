#include "files/listing/walk.h"

#include <ctype.h>
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "core/text.h"

/* A picture or a subdirectory of the directory being read. */
typedef struct {
    uint64_t order; /* the first bytes in which the names differ, which settle most comparisons */
    const char *name;
    int16_t listing_errno;
    uint8_t type; /* DT_REG, DT_LNK or DT_DIR */
} Find;

typedef struct {
    Listing *listing;
    uint16_t root_length;
    const char *directory; /* the one being read, with a slash at its end */
    Buffer pending;        /* a stack of such paths */
    NamePool pending_names;
    Buffer finds;
    NamePool find_names;
    locale_t utf8; /* for --exclude: in the C locale, "?" stands for one byte of a letter */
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

static ListedFile *add_listed(Walk *walk, ListedKind kind, const char *name, int code, Error *err)
{
    ListedFile *file = listing_add(walk->listing, kind, walk->directory, name, err);
    if (file) {
        file->kept_from = walk->root_length;
        file->listing_errno = (int16_t)code;
    }
    return file;
}

static bool add_find(Walk *walk, const char *name, int type, int code, Error *err)
{
    Find find = {.name = name_pool_add(&walk->find_names, "", name, err),
                 .listing_errno = (int16_t)code,
                 .type = (uint8_t)type};
    return find.name && buffer_append(&walk->finds, &find, sizeof find, err);
}

/* A DT_ constant, which is DT_UNKNOWN with errno set if the file cannot be looked at. */
static int type_of(DIR *directory, const char *name, int flags)
{
    struct stat status;
    return fstatat(dirfd(directory), name, &status, flags) == 0 ? (int)IFTODT(status.st_mode)
                                                                : DT_UNKNOWN;
}

/* A pattern that ends in a slash matches directories alone. */
static bool is_excluded(const Walk *walk, const char *name, bool is_directory)
{
    const FileListParams *params = walk->listing->params;
    for (int i = 0; i < params->excluded_count; i++) {
        const char *pattern = params->excluded[i];
        Path candidate;
        path_set(&candidate, name, strlen(name));
        if (is_directory && !*path_name(pattern))
            path_join(&candidate, "", 0);
        locale_t previous = uselocale(walk->utf8);
        bool matches = fnmatch(pattern, candidate.text, 0) == 0;
        uselocale(previous);
        if (matches)
            return true;
    }
    return false;
}

static bool is_wanted(const FileListParams *params, const char *suffix)
{
    if (params->archives)
        return is_word(suffix, strlen(suffix), ARCHIVE_SUFFIX);
    const ImageFormat *format = format_of_suffix(suffix);
    return format && (format->is_always_walked || params->all_formats);
}

/* Some file systems list names without types. One that cannot be looked at either may be a
 * directory, so it is tried as one, and fails by name. */
static int listed_type(const FileListParams *params, DIR *directory, const struct dirent *entry)
{
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type;
    int type = type_of(directory, entry->d_name, AT_SYMLINK_NOFOLLOW);
    bool may_hide_inputs = type == DT_UNKNOWN && errno != ENOENT && params->recursive &&
                           !is_wanted(params, path_suffix(entry->d_name));
    return may_hide_inputs ? DT_DIR : type;
}

static bool take_entry(Walk *walk, DIR *directory, const struct dirent *entry, Error *err)
{
    const char *name = entry->d_name;
    int type = listed_type(walk->listing->params, directory, entry);
    int listing_errno = errno;
    if (is_excluded(walk, name, type == DT_DIR))
        return true;
    if (type == DT_DIR) {
        if (walk->listing->params->recursive)
            return add_find(walk, name, type, 0, err);
        walk->listing->directories_passed++;
        return true;
    }

    bool is_link = type == DT_LNK;
    if (is_link) {
        type = type_of(directory, name, 0);
        listing_errno = errno;
    }
    if (type == DT_DIR)
        return true;
    int code = type == DT_UNKNOWN ? listing_errno : NOT_A_REGULAR_FILE;
    const char *suffix = path_suffix(name);
    if (!is_wanted(walk->listing->params, suffix)) {
        walk->listing->ignored_pictures |=
            !walk->listing->params->archives && format_of_suffix(suffix);
        count_ignored(walk->listing, suffix);
        return true;
    }
    listing_sample(walk->listing, dirfd(directory), name);
    return add_find(walk, name, is_link ? DT_LNK : DT_REG, type == DT_REG ? 0 : code, err);
}

static bool add_unreadable(Walk *walk, Error *err)
{
    return add_listed(walk, LISTED_UNREADABLE_DIRECTORY, "", errno, err) != NULL;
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

static int by_name(const void *left, const void *right)
{
    const Find *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void sort_finds(Find *finds, size_t count)
{
    size_t shared = strlen(finds[0].name);
    for (size_t i = 1; i < count; i++)
        while (strncmp(finds[i].name, finds[0].name, shared) != 0)
            shared--;
    for (size_t i = 0; i < count; i++) {
        const char *rest = finds[i].name + shared;
        uint64_t first_bytes = 0;
        memcpy(&first_bytes, rest, strnlen(rest, sizeof first_bytes));
        finds[i].order = be64toh(first_bytes);
    }
    qsort(finds, count, sizeof *finds, by_name);
}

/* Sorting comes first, so that the names lie in memory in the order of their use. */
static bool add_finds(Walk *walk, Error *err)
{
    Find *finds = (Find *)walk->finds.data;
    size_t count = walk->finds.size / sizeof *finds;
    if (count)
        sort_finds(finds, count);
    for (size_t i = 0; i < count; i++) {
        const Find *find = &finds[i];
        if (find->type == DT_DIR)
            continue;
        ListedFile *file = add_listed(walk, LISTED_BY_WALK, find->name, find->listing_errno, err);
        if (!file)
            return false;
        file->is_link = find->type == DT_LNK;
    }
    for (size_t i = count; i-- > 0;)
        if (finds[i].type == DT_DIR && !push_directory(walk, walk->directory, finds[i].name, err))
            return false;
    return true;
}

/* A directory that the user named is walked all the same. */
static bool is_output_directory(const Walk *walk, bool *is_output, Error *err)
{
    const KeyMap *outputs = &walk->listing->output_directories;
    *is_output = false;
    if (outputs->count == 0 || walk->directory[walk->root_length] == '\0')
        return true;
    Directory directory;
    if (!listing_directory_of(walk->listing, walk->directory, &directory, err))
        return false;
    *is_output = key_map_find(outputs, (Key){.low = directory.id}) != KEY_ABSENT;
    return true;
}

static bool note_walked(Listing *listing, DIR *directory, Error *err)
{
    struct stat status;
    return !listing->params->sets_outputs_aside || fstat(dirfd(directory), &status) != 0 ||
           key_map_set(&listing->walked, key_of_inode(&status), 0, err);
}

static bool read_directory(Walk *walk, Error *err)
{
    DIR *directory = opendir(walk->directory);
    if (!directory)
        return add_unreadable(walk, err);
    bool done = note_walked(walk->listing, directory, err) && take_entries(walk, directory, err);
    closedir(directory);
    done = done && add_finds(walk, err);
    walk->finds.size = 0;
    name_pool_free(&walk->find_names);
    return done;
}

bool walk_directory(Listing *listing, const char *directory, Error *err)
{
    size_t length = strlen(directory);
    length += directory[length - 1] != '/';
    Walk walk = {.listing = listing, .root_length = (uint16_t)min_size(length, PATH_MAX - 1)};
    if (listing->params->excluded_count)
        walk.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    listing->directories_walked++;
    bool done = push_directory(&walk, "", directory, err);
    while (done && walk.pending.size) {
        walk.pending.size -= sizeof walk.directory;
        memcpy(&walk.directory, walk.pending.data + walk.pending.size, sizeof walk.directory);
        bool is_output;
        done = is_output_directory(&walk, &is_output, err) &&
               (is_output || read_directory(&walk, err));
    }
    if (walk.utf8)
        freelocale(walk.utf8);
    buffer_free(&walk.finds);
    buffer_free(&walk.pending);
    name_pool_free(&walk.pending_names);
    return done;
}
