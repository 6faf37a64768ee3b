/* Goes through an archive's headers, and steps over what the members hold. */
#pragma once

#include "files/input.h"
#include "files/tar/header.h"

/* The most that one member's headers may take together, and the longest name. */
enum { TAR_MAX_HEADERS = 1 << 20, TAR_MAX_NAME = 1 << 16 };

/* What it points to lasts until the reader's next call. */
typedef struct {
    char type;               /* every kind of plain file has TAR_FILE */
    const char *name, *link; /* as the headers give them together */
    Bytes headers;           /* any extensions, and then its own */
    uint64_t at, size;       /* of its content */
} TarMember;

/* Start with all zeros but the input, which is borrowed. */
typedef struct {
    const Input *input;
    uint64_t next; /* where the next member's headers begin */
    bool has_ended;
    Buffer window; /* the bytes that were read last */
    uint64_t window_at;
    uint64_t run_at, run_end; /* what has been looked at since the last step over content */
    size_t usual_run;
    Buffer name, link;
} TarReader;

/* Gives the next member, or sets `has_ended`. The member lies wholly inside the archive. */
bool tar_next(TarReader *reader, TarMember *member, Error *err);
/* Appends the latest member as it stands, with its headers and its padding. */
bool tar_copy(TarReader *reader, const TarMember *member, Buffer *to, Error *err);
/* Before the first member: refuses at little cost most archives that would fail at their end. */
bool tar_check_end(TarReader *reader, Error *err);
void tar_reader_free(TarReader *reader);
