/* Reading and writing the integers of file formats, in either byte order. */
#pragma once

#include <endian.h>
#include <string.h>

#include "core/base.h"

static inline unsigned load_be16(const uint8_t *at)
{
    return (unsigned)at[0] << 8 | at[1];
}

static inline uint32_t load_be32(const uint8_t *at)
{
    return (uint32_t)load_be16(at) << 16 | load_be16(at + 2);
}

static inline uint64_t load_be64(const uint8_t *at)
{
    uint64_t stored = 0;
    memcpy(&stored, at, sizeof stored);
    return be64toh(stored);
}

PORTABLE void store_be16(uint8_t *at, unsigned value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void store_be32(uint8_t *at, uint32_t value)
{
    store_be16(at, value >> 16);
    store_be16(at + 2, value);
}

static inline unsigned load_le16(const uint8_t *at)
{
    return (unsigned)at[1] << 8 | at[0];
}

static inline uint32_t load_le32(const uint8_t *at)
{
    return (uint32_t)load_le16(at + 2) << 16 | load_le16(at);
}

static inline void store_le16(uint8_t *at, unsigned value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void store_le32(uint8_t *at, uint32_t value)
{
    store_le16(at, value);
    store_le16(at + 2, value >> 16);
}
