/* A hash table from keys to numbers. */
#pragma once

#include "core/error.h"
#include "core/hash.h"

#define KEY_ABSENT SIZE_MAX

typedef struct {
    Key key;
    size_t value;
} KeyPair;

/* All zeros is an empty map. */
typedef struct {
    KeyPair *pairs; /* in the order of their arrival */
    size_t count;
    uint32_t *slots; /* each leads to a pair, or is 0 */
    size_t slot_count;
} KeyMap;

/* Spares the map from growing step by step. */
bool key_map_reserve(KeyMap *map, size_t count, Error *err);
size_t key_map_find(const KeyMap *map, Key key);
/* The key's value, to be read or set before the map next grows; NULL if it is not there. */
size_t *key_map_place(const KeyMap *map, Key key);
/* The key's value, KEY_ABSENT if it is new, to be read or set before the next call; or NULL. */
size_t *key_map_enter(KeyMap *map, Key key, Error *err);
bool key_map_set(KeyMap *map, Key key, size_t value, Error *err);
void key_map_free(KeyMap *map);
