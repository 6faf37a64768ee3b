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
    IFD_UNDEFINED = 7,
    IFD_POINTER = 13,
    IFD_LONG8 = 16, /* this and the next two are BigTIFF's */
    IFD_SIGNED_LONG8,
    IFD_POINTER8,
};
enum { IFD_RATIONAL_SIZE = 8 };

typedef struct {
    Bytes bytes;
    bool big_endian;
    bool is_big_tiff; /* its counts and offsets have eight bytes, and the sizes above differ */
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
/* The same for a whole TIFF file, which may be a BigTIFF. */
size_t ifd_open_tiff(Bytes bytes, IfdFile *file);
/* An integer of up to four bytes, which lie within bounds. */
uint32_t ifd_load(const IfdFile *file, size_t at, int size);
void ifd_store(uint8_t *at, size_t size, size_t value, bool big_endian);

bool ifd_exists(const IfdFile *file, size_t directory);
/* Counts only the entries that lie within bounds. */
size_t ifd_entry_count(const IfdFile *file, size_t directory);
/* The whole directory, with its link to the next; all zeros if that is not within bounds. */
IfdSpan ifd_span(const IfdFile *file, size_t directory);
/* Where that link leads, for a span that is not empty. */
size_t ifd_next(const IfdFile *file, IfdSpan directory);
IfdEntry ifd_entry(const IfdFile *file, size_t directory, size_t index);
/* All zeros if there is no such entry. */
IfdEntry ifd_find(const IfdFile *file, size_t directory, unsigned tag);
/* The directory that an entry leads to; 0 for no entry. */
size_t ifd_target(const IfdFile *file, IfdEntry entry);

/* A list of offsets or sizes, in any of the widths that TIFF and BigTIFF have for them. */
typedef struct {
    size_t at, width, count;
} IfdOffsets;

IfdOffsets ifd_offsets(const IfdFile *file, IfdEntry entry);
/* 0 past the list's end. */
size_t ifd_offset(const IfdFile *file, IfdOffsets list, size_t index);

/* How many unsigned integers or fractions the entry holds. */
size_t ifd_number_count(IfdEntry entry);
/* 0 if there is no such number. */
double ifd_number(const IfdFile *file, IfdEntry entry, size_t index);

static inline Bytes ifd_value(const IfdFile *file, IfdEntry entry)
{
    return (Bytes){file->bytes.data + entry.value.at, entry.value.size};
}

static inline size_t ifd_entry_offset(size_t directory, size_t index)
{
    return directory + IFD_COUNT_SIZE + index * IFD_ENTRY_SIZE;
}
