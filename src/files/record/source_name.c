#include "files/record/source_name.h"

#include "files/path.h"

enum { HALF_BITS = 32 };

static uint32_t hash_of_stem(const char *path)
{
    const char *end = path_suffix(path);
    uint64_t hash = 0;
    for (size_t length; (length = path_next_component(&path)) > 0; path += length)
        hash = hash_bytes(path, min_size(length, (size_t)(end - path)), hash);
    return (uint32_t)hash;
}

uint64_t source_name_of(const FileEntry *entry)
{
    if (!entry->input)
        return 0;
    return (uint64_t)hash_of_stem(entry->input) << HALF_BITS | hash_of_stem(entry->kept_path);
}

static Key given_half(uint64_t name)
{
    return (Key){.low = name >> HALF_BITS};
}

static Key kept_half(uint64_t name)
{
    return (Key){.high = (uint32_t)name};
}

bool source_names_add(KeyMap *set, uint64_t name, Error *err)
{
    return key_map_set(set, given_half(name), 0, err) && key_map_set(set, kept_half(name), 0, err);
}

bool source_names_hold(const KeyMap *set, uint64_t name)
{
    return key_map_find(set, given_half(name)) != KEY_ABSENT ||
           key_map_find(set, kept_half(name)) != KEY_ABSENT;
}
