/* Writes a small TIFF structure from nothing: a main directory, and those that it leads to. */
#pragma once

#include "codec/metadata/ifd.h"
#include "core/buffer.h"

enum { MAX_IFD_FIELDS = 40 }; /* more than the standard has tags for a position */

typedef struct IfdFields IfdFields;

typedef struct {
    unsigned tag, type;
    Bytes value;                /* in the byte order that will be written */
    const IfdFields *directory; /* in place of a value; it leads to no others */
} IfdField;

/* In the order of their tags. All zeros is empty. */
struct IfdFields {
    IfdField list[MAX_IFD_FIELDS];
    size_t count;
};

/* These borrow what they add. An empty directory is not added, nor is anything to a full one. */
void ifd_add(IfdFields *fields, unsigned tag, unsigned type, Bytes value);
void ifd_add_directory(IfdFields *fields, unsigned tag, const IfdFields *directory);

/* `out` is empty. */
bool ifd_write(const IfdFields *fields, bool big_endian, Buffer *out, Error *err);
