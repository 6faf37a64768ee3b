/* XXH3, for contents and for the keys of hash tables. */
#pragma once

#include <sys/stat.h>

#include "core/base.h"

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
/* Equals hash_bytes of the two parts joined, with a seed of 0. */
uint64_t hash_parts(Bytes head, Bytes body);
/* The same, for the rest of an open file. False leaves errno set. */
bool hash_file(int fd, uint64_t *hash);

/* The same again, for bytes that come piece by piece. Give it to free afterwards. */
typedef struct Hasher Hasher;

Hasher *hasher_create(void); /* or NULL */
void hasher_add(Hasher *hasher, Bytes piece);
uint64_t hasher_result(const Hasher *hasher);

/* Wide enough to stand for the thing that it was made from. */
typedef struct {
    uint64_t low, high;
} Key;

Key key_of_text(const char *text, size_t length);
/* Of a name inside the directory that `parent` stands for. */
Key key_of_child(Key parent, const char *name, size_t length);

static inline Key key_of_bytes(Bytes bytes)
{
    return key_of_text((const char *)bytes.data, bytes.size);
}

static inline Key key_of_inode(const struct stat *status)
{
    Key key = {status->st_ino, status->st_dev};
    return key;
}

static inline bool key_equal(Key a, Key b)
{
    return a.low == b.low && a.high == b.high;
}
