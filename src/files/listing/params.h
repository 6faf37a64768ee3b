/* What a file list is built from, and the small types that it shares with its parts. */
#pragma once

#include "codec/formats.h"
#include "core/bindings.h"

/* What sets one variant's output names apart from the others'. */
typedef struct {
    const Bindings *each;
    const ImageFormat *format; /* from -f, or NULL */
} Naming;

/* Hears, while the listing goes on, roughly how many more bytes of a format this shard has. It
 * answers whether it wants to hear more, since the listing has to look at a file each time. */
typedef struct {
    bool (*hear)(void *context, const ImageFormat *format, size_t bytes); /* or NULL */
    void *context;
} SizeListener;

typedef struct {
    char *const *operands; /* files, directories or "-" */
    int operand_count;
    const char *list_path; /* -T, or NULL */
    bool null_separated, recursive, all_formats, parents;
    bool archives; /* the inputs and outputs are tar archives, and -f is for their members */
    const char *const *excluded; /* patterns for the names that walks pass over */
    int excluded_count;
    bool has_source;    /* the pipeline makes its own picture: one entry, with no input */
    const char *output; /* -o as written; NULL with `in_place` */
    bool in_place;
    bool sets_outputs_aside; /* see beside.h */
    bool read_only; /* the run writes no output, so the disk may not be tried: see lookalikes.h */
    const Naming *namings; /* one for each variant; NULL for one with no names and no format */
    int variant_count;
    uint32_t shard_index, shard_count; /* from 1; 1/1 takes every file */
    const char *log_path;              /* NULL or "-" if the log is no file */
    const char *const *also_read;      /* pipeline and overlay files, ending with NULL */
    SizeListener size_listener;
} FileListParams;

#define ARCHIVE_SUFFIX ".tar"

/* Files of one kind that walks passed over. */
typedef struct {
    char extension[16]; /* in lower case; empty for none, or for the rarest together */
    size_t count;
} IgnoredFiles;

/* A `listing_errno` for a FIFO, socket or device where only a file will do. */
enum { NOT_A_REGULAR_FILE = -1 };
/* One for a file of a read-only format, whose new name is that of another input's output. */
enum { OUTPUT_NAME_IS_TAKEN = -2 };
