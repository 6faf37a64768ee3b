/* A stretch is some whole samples in a row of one archive. One worker does all its pictures, in any
 * order, and it is then written in one piece. */
#pragma once

#include "core/buffer.h"
#include "sched/reporter.h"

/* Some bytes of one of the stretch's buffers. */
typedef struct {
    size_t at, size;
} Span;

typedef struct Member {
    struct Stretch *stretch;
    size_t sample;
    size_t name, new_name; /* in `names` */
    bool is_picture, is_sparse, has_clash;
    /* In the archive: a picture's content, or what is not held of a member that is copied. */
    uint64_t at, size;
    Span head;               /* in `heads`: a picture's new headers, or all of a small member */
    Span result;             /* in `results`, with its padding */
    struct HeldReport *held; /* while the rest of its sample is being done */
} Member;

typedef struct {
    size_t first, end;     /* its members */
    size_t pending;        /* of its pictures */
    const Member *culprit; /* the picture that takes it out, or NULL */
    FileStatus status;     /* that picture's */
} Sample;

typedef struct Stretch {
    struct Archive *archive;
    Buffer members, samples, names, heads, results;
    size_t pictures, unclaimed, pending;     /* counts of pictures */
    size_t cursor;                           /* no member before this is unclaimed */
    size_t expected_results, largest_result; /* in bytes */

    /* For the shelf, under its lock. */
    struct Stretch *next;
    bool is_complete;
    size_t counted_bytes;
} Stretch;

static inline size_t stretch_member_count(const Stretch *stretch)
{
    return stretch->members.size / sizeof(Member);
}

static inline Member *stretch_member(const Stretch *stretch, size_t index)
{
    return (Member *)stretch->members.data + index;
}

static inline Sample *stretch_sample(const Stretch *stretch, size_t index)
{
    return (Sample *)stretch->samples.data + index;
}

static inline const char *stretch_name(const Stretch *stretch, size_t at)
{
    return (const char *)stretch->names.data + at;
}

/* Empties it for another use, and keeps its memory. */
void stretch_reset(Stretch *stretch, struct Archive *archive);
size_t stretch_memory(const Stretch *stretch);
void stretch_destroy(Stretch *stretch);
