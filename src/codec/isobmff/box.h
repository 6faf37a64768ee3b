/* The boxes of ISO/IEC 14496-12, in which AVIF and HEIC files are stored. */
#pragma once

#include "core/bytes.h"

/* Reads big-endian fields. Past the end it gives zeros, and remembers that. */
typedef struct {
    Bytes rest;
    bool ran_out;
} Fields;

uint64_t fields_number(Fields *fields, size_t size);
Bytes fields_bytes(Fields *fields, size_t size);
/* Without the zero that ends it. */
Bytes fields_text(Fields *fields);

typedef struct {
    Bytes type, body;
    Bytes whole;
    bool is_cut;
} IsoBox;

/* Takes the first box off `rest`. It leaves alone what is no box. */
bool box_next(Bytes *rest, IsoBox *box);
/* The body of the first box of a type; empty if there is none. */
Bytes box_find(Bytes boxes, const char *type);

static inline bool box_is(const IsoBox *box, const char *type)
{
    return bytes_equal(box->type, bytes_of_text(type));
}

/* Whether the file opens with a list of brands that has this one. */
bool has_brand(Bytes start, const char *brand);
