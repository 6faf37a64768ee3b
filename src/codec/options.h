/* What the user has asked of reading and of writing. */
#pragma once

#include "codec/palette/indexed.h"
#include "core/base.h"

typedef struct {
    uint64_t max_pixels;
    bool to_srgb, ignore_orientation, allow_truncated;
    /* Samples are wanted as they are stored: of every picture, or of those with a palette. */
    bool keeps_samples, keeps_palette;
    /* A palette is given up, with a warning, if the run needs colours or these do not fit in it. */
    bool needs_colours;
    Palette painted;
    bool find_loss; /* Probe.loss is wanted, which for a JPEG takes a pass over the whole file */
} ReadOptions;

enum { KEEP_EXIF = 1, KEEP_XMP = 2, KEEP_TEXT = 4, KEEP_GPS = 8, KEEP_ALL = 15 };
/* These name a few fields of those parts, so KEEP_ALL implies them. */
enum { KEEP_COPYRIGHT = 16, KEEP_DATE = 32 };
/* These tell a format's reader that a part is read only for the sake of such fields. */
enum { KEEP_EXIF_EXCERPT = 64, KEEP_XMP_EXCERPT = 128 };

static inline bool keeps_whole(unsigned keep, unsigned parts)
{
    unsigned excerpted =
        (keep & KEEP_EXIF_EXCERPT ? KEEP_EXIF : 0) | (keep & KEEP_XMP_EXCERPT ? KEEP_XMP : 0);
    return (keep & ~excerpted & parts) == parts;
}

typedef enum { SUBSAMPLING_BY_QUALITY, SUBSAMPLING_420, SUBSAMPLING_444 } Subsampling;

/* For one format, with that format's defaults filled in. */
typedef struct {
    int quality;
    bool lossless;
    bool stays_lossless; /* a lossless source of the same format counts as `lossless` */
    Subsampling subsampling;
    bool progressive, optimize;
    int compression;
    int colors;  /* the most that the picture may have; 0 for any number */
    int density; /* dots an inch; 0 carries the input's over */
    unsigned keep;
    bool in_place; /* the source will be gone, so even metadata that is not understood is kept */
} WriteOptions;

/* The options that mean something to some formats only. */
enum {
    TAKES_QUALITY = 1,
    TAKES_SUBSAMPLING = 2,
    TAKES_PROGRESSIVE = 4,
    TAKES_OPTIMIZE = 8,
    TAKES_COMPRESSION = 16,
    TAKES_LOSSLESS = 32,
    TAKES_COLORS = 64,
};

static inline bool encode_subsamples(const WriteOptions *options)
{
    enum { FULL_CHROMA_QUALITY = 90 };
    if (options->subsampling == SUBSAMPLING_BY_QUALITY)
        return options->quality < FULL_CHROMA_QUALITY;
    return options->subsampling == SUBSAMPLING_420;
}
