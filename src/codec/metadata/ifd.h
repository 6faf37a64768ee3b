/* Reads the TIFF structure that EXIF is stored in: directories (IFDs) of tagged entries, whose
 * larger values lie elsewhere. Every offset is checked. */
#pragma once

#include "core/bytes.h"

enum { IFD_HEADER_SIZE = 8, IFD_COUNT_SIZE = 2, IFD_ENTRY_SIZE = 12, IFD_LINK_SIZE = 4 };
/* Where an entry's fields lie after its tag, and the largest value that it holds itself. */
enum { IFD_TYPE_AT = 2, IFD_COUNT_AT = 4, IFD_VALUE_AT = 8, IFD_INLINE_SIZE = 4 };
enum {
    IFD_BYTE = 1,
    IFD_ASCII = 2,
    IFD_SHORT = 3,
    IFD_LONG = 4,
    IFD_RATIONAL = 5,
    IFD_POINTER = 13
};
enum { IFD_RATIONAL_SIZE = 8 };

typedef struct {
    Bytes bytes;
    bool big_endian;
} IfdFile;

typedef struct {
    size_t at, size;
} IfdSpan;

typedef struct {
    unsigned tag, type;
    size_t at;
    IfdSpan value; /* empty if the type is unknown; all zeros if it lies out of bounds */
} IfdEntry;

/* 0 for an unknown type. */
size_t ifd_type_size(unsigned type);

bool ifd_has_header(Bytes bytes);
/* Returns where the main directory lies, or 0. */
size_t ifd_open(Bytes bytes, IfdFile *file);
/* An integer of up to four bytes, which lie within bounds. */
uint32_t ifd_load(const IfdFile *file, size_t at, int size);
void ifd_store(uint8_t *at, size_t size, size_t value, bool big_endian);

bool ifd_exists(const IfdFile *file, size_t directory);
/* Counts only the entries that lie within bounds. */
size_t ifd_entry_count(const IfdFile *file, size_t directory);
IfdEntry ifd_entry(const IfdFile *file, size_t directory, size_t index);
/* All zeros if there is no such entry. */
IfdEntry ifd_find(const IfdFile *file, size_t directory, unsigned tag);
/* The directory that an entry leads to; 0 for no entry. */
size_t ifd_target(const IfdFile *file, IfdEntry entry);

/* How many unsigned integers or fractions the entry holds. */
size_t ifd_number_count(IfdEntry entry);
/* 0 if there is no such number. */
double ifd_number(const IfdFile *file, IfdEntry entry, size_t index);

static inline size_t ifd_entry_offset(size_t directory, size_t index)
{
    return directory + IFD_COUNT_SIZE + index * IFD_ENTRY_SIZE;
}
