/* Writes a TIFF structure from nothing: a main directory, and those that it leads to. */
#pragma once

#include "codec/metadata/ifd.h"
#include "core/buffer.h"

enum { MAX_IFD_FIELDS = 160 }; /* more than EXIF has tags for any directory */

typedef struct IfdFields IfdFields;

typedef struct {
    unsigned tag, type;
    Bytes value;                /* in the byte order that will be written */
    const IfdFields *directory; /* in place of a value */
} IfdField;

/* In the order of their tags. All zeros is empty. */
struct IfdFields {
    IfdField list[MAX_IFD_FIELDS];
    size_t count;
};

/* These borrow what they add. An empty directory is not added, nor is anything to a full one. */
/* A field takes the place of one with its tag. */
void ifd_add(IfdFields *fields, unsigned tag, unsigned type, Bytes value);
void ifd_add_directory(IfdFields *fields, unsigned tag, const IfdFields *directory);

/* It says that the main directory comes next. */
static inline Bytes ifd_header(bool big_endian)
{
    return big_endian ? LITERAL("MM\0*\0\0\0\x08") : LITERAL("II*\0\x08\0\0\0");
}

/* Appends a directory, and those that it leads to, where `out` has an even size. */
bool ifd_append(const IfdFields *fields, bool big_endian, Buffer *out, Error *err);
/* The same after a header, in an empty `out`. */
bool ifd_write(const IfdFields *fields, bool big_endian, Buffer *out, Error *err);
