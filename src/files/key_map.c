#include "files/key_map.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 16, SLOTS_PER_PAIR = 2 };

/* Inode numbers are keys too, and need scattering. */
static uint64_t scatter(Key key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (key.low ^ key.high) * golden_ratio;
}

/* A slot's low bits are 1 + an index into `pairs`. Its other bits come from the key, so that a
 * probe seldom has to fetch a pair that is not the one. */
static uint32_t index_mask(const KeyMap *map)
{
    return (uint32_t)map->slot_count - 1;
}

static uint32_t tag_of(const KeyMap *map, Key key)
{
    return (uint32_t)scatter(key) & ~index_mask(map);
}

static KeyPair *pair_in(const KeyMap *map, uint32_t slot)
{
    return &map->pairs[(slot & index_mask(map)) - 1];
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *probe(const KeyMap *map, Key key)
{
    uint32_t mask = index_mask(map), tag = tag_of(map, key);
    for (uint32_t at = (uint32_t)(scatter(key) >> 32);; at++) {
        uint32_t *slot = &map->slots[at & mask];
        if (!*slot || ((*slot & ~mask) == tag && key_equal(pair_in(map, *slot)->key, key)))
            return slot;
    }
}

bool key_map_reserve(KeyMap *map, size_t count, Error *err)
{
    if (map->slots && count <= map->slot_count / SLOTS_PER_PAIR)
        return true;
    if (count > INT32_MAX / SLOTS_PER_PAIR)
        return error_out_of_memory(err);
    size_t slot_count = FEWEST_SLOTS;
    while (slot_count < count * SLOTS_PER_PAIR)
        slot_count *= 2;

    KeyPair *pairs = reallocarray(map->pairs, slot_count / SLOTS_PER_PAIR, sizeof *pairs);
    if (!pairs)
        return error_out_of_memory(err);
    map->pairs = pairs;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return error_out_of_memory(err);
    free(map->slots);
    map->slots = slots;
    map->slot_count = slot_count;
    for (size_t i = 0; i < map->count; i++)
        *probe(map, pairs[i].key) = tag_of(map, pairs[i].key) | ((uint32_t)i + 1);
    return true;
}

size_t *key_map_place(const KeyMap *map, Key key)
{
    uint32_t slot = map->count ? *probe(map, key) : 0;
    return slot ? &pair_in(map, slot)->value : NULL;
}

size_t key_map_find(const KeyMap *map, Key key)
{
    const size_t *value = key_map_place(map, key);
    return value ? *value : KEY_ABSENT;
}

size_t *key_map_enter(KeyMap *map, Key key, Error *err)
{
    if (!key_map_reserve(map, map->count + 1, err))
        return NULL;
    uint32_t *slot = probe(map, key);
    if (!*slot) {
        map->pairs[map->count++] = (KeyPair){.key = key, .value = KEY_ABSENT};
        *slot = tag_of(map, key) | (uint32_t)map->count;
    }
    return &pair_in(map, *slot)->value;
}

bool key_map_set(KeyMap *map, Key key, size_t value, Error *err)
{
    size_t *slot = key_map_enter(map, key, err);
    if (slot)
        *slot = value;
    return slot != NULL;
}

void key_map_free(KeyMap *map)
{
    free(map->pairs);
    free(map->slots);
    *map = (KeyMap){0};
}
