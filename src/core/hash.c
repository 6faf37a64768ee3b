#include "core/hash.h"

/* The static analyser misreads xxHash's inner loops, so it is shown the declarations alone. */
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <stdlib.h>
#include <xxhash.h>

#include "core/io.h"

enum { CHUNK_SIZE = 64 * 1024 };

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_parts(Bytes head, Bytes body)
{
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, head.data, head.size);
    XXH3_64bits_update(&state, body.data, body.size);
    return XXH3_64bits_digest(&state);
}

bool hash_file(int fd, uint64_t *hash)
{
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    uint8_t chunk[CHUNK_SIZE];
    ssize_t count;
    while ((count = io_read(fd, chunk, sizeof chunk)) > 0)
        XXH3_64bits_update(&state, chunk, (size_t)count);
    *hash = XXH3_64bits_digest(&state);
    return count == 0;
}

struct Hasher {
    XXH3_state_t state;
};

Hasher *hasher_create(void)
{
    Hasher *hasher = aligned_alloc(_Alignof(Hasher), sizeof *hasher);
    if (hasher)
        XXH3_64bits_reset(&hasher->state);
    return hasher;
}

void hasher_add(Hasher *hasher, Bytes piece)
{
    XXH3_64bits_update(&hasher->state, piece.data, piece.size);
}

uint64_t hasher_result(const Hasher *hasher)
{
    return XXH3_64bits_digest(&hasher->state);
}

Key key_of_text(const char *text, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(text, length);
    return (Key){.low = hash.low64, .high = hash.high64};
}

Key key_of_child(Key parent, const char *name, size_t length)
{
    Key both[] = {parent, key_of_text(name, length)};
    return key_of_text((const char *)both, sizeof both);
}
