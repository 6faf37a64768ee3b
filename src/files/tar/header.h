/* The blocks of a tar archive, as POSIX defines them and GNU tar extends them. */
#pragma once

#include "core/base.h"

enum { TAR_BLOCK = 512, TAR_RECORD = 20 * TAR_BLOCK };

/* No text in it need end with NUL. */
typedef struct {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8];
    char type;
    char link[100], magic[6], version[2], owner_name[32], group_name[32], major[8], minor[8];
    char prefix[155]; /* of the name; GNU tar keeps other things here */
    char unused[12];
} TarHeader;

_Static_assert(sizeof(TarHeader) == TAR_BLOCK, "a header is one block");

enum {
    TAR_FILE = '0',
    TAR_HARD_LINK = '1',
    TAR_SYMBOLIC_LINK = '2',
    TAR_FIFO = '6', /* the types from TAR_HARD_LINK to this have no content */
    TAR_CONTIGUOUS_FILE = '7',
    TAR_PAX = 'x',
    TAR_PAX_GLOBAL = 'g',
    TAR_LONG_LINK = 'K',
    TAR_LONG_NAME = 'L',
    TAR_SPARSE_FILE = 'S',
};

static inline uint64_t tar_padded(uint64_t size)
{
    return (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
}

/* Whether a header of this type only describes the member that follows. */
static inline bool tar_is_extension(char type)
{
    return type == TAR_PAX || type == TAR_LONG_NAME || type == TAR_LONG_LINK;
}

/* False if the checksum is wrong, or the size is no number up to INT64_MAX. */
bool tar_header_check(const TarHeader *header, uint64_t *size);
/* The part of the name that goes before a slash and the name field. It is often empty. */
Bytes tar_header_prefix(const TarHeader *header);
/* Sets the size, and then the checksum. */
void tar_header_seal(TarHeader *header, uint64_t size);

/* A field's text, up to its first NUL. */
Bytes tar_text(const void *field, size_t size);

/* One "LENGTH KEY=VALUE\n" of a PAX header. */
typedef struct {
    Bytes whole, key, value;
} PaxRecord;

/* Takes the first record off `rest`. False if there is none, or it is malformed. */
bool pax_next(Bytes *rest, PaxRecord *record);
/* False unless the text is a decimal number up to INT64_MAX. */
bool pax_number(Bytes text, uint64_t *number);
