/* Looking into borrowed bytes. */
#pragma once

#include <string.h>

#include "core/base.h"

/* A string literal as Bytes, with any NULs inside it but without the last. */
#define LITERAL(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

static inline Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

/* What follows the first `count` bytes; empty, at their end, if there are no more. */
static inline Bytes bytes_after(Bytes bytes, size_t count)
{
    count = min_size(count, bytes.size);
    return count ? (Bytes){bytes.data + count, bytes.size - count} : bytes;
}

static inline bool bytes_start_with(Bytes bytes, Bytes prefix)
{
    return bytes.size >= prefix.size &&
           (prefix.size == 0 || memcmp(bytes.data, prefix.data, prefix.size) == 0);
}

static inline bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && bytes_start_with(a, b);
}

static inline bool bytes_are_zero(Bytes bytes)
{
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

/* The first occurrence, or NULL. */
static inline const uint8_t *bytes_find(Bytes bytes, Bytes wanted)
{
    return bytes.size ? memmem(bytes.data, bytes.size, wanted.data, wanted.size) : NULL;
}
