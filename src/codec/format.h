/* What a file format provides. Each has a folder of its own, which defines one ImageFormat, and a
 * line in list.inc. Orientation, the colour space, the limit on pixels and the choice of what
 * metadata to keep are the same for all, and are left to codec.c. */
#pragma once

#include "codec/colour/cmyk.h"
#include "codec/metadata/metadata.h"
#include "codec/probe.h"
#include "codec/shared_library.h"
#include "core/coded_input.h"
#include "core/encoding.h"

/* A picture to be decoded. All but `request` are borrowed until the finish. */
typedef struct {
    const Probe *probe;
    const DecodeRequest *request;
    const ReadOptions *options;
    const CmykTransform *cmyk_transform; /* NULL asks for the plain formula */
    Warnings *warnings;
} Decoding;

/* A decoder's or an encoder's state belongs to one thread. It is made on first use, as all zeros,
 * and keeps its memory from one picture to the next. Starting a picture abandons an unfinished one.
 */
typedef struct {
    size_t size;
    void (*release)(void *state); /* frees what the state holds */
} StateType;

/* As decode_start, decode_rows and decode_finish. */
typedef struct {
    StateType state;
    bool (*start)(void *state, const Decoding *decoding, Error *err);
    bool (*rows)(void *state, const Image *rows, Error *err);
    bool (*finish)(void *state, Error *err);
    CodedInput (*describe)(const Probe *probe); /* NULL unless a lane can decode the format */
} FormatDecoder;

/* As the encode_ functions of codec.h. */
typedef struct {
    StateType state;
    const MetadataRoom *metadata_room;      /* NULL if it holds none; it gets only what fits */
    size_t (*memory)(const Target *target); /* without the metadata */
    /* `metadata` is borrowed until the finish. */
    bool (*start)(void *state, const Target *target, const Metadata *metadata, Error *err);
    bool (*rows)(void *state, const Image *rows, Error *err);
    bool (*finish)(void *state, Bytes *file, Error *err);
    /* These two are NULL unless a lane can code the format. */
    Encoding (*describe)(const Target *target);
    bool (*head)(void *state, const Target *target, const Metadata *metadata, Bytes *head,
                 Error *err);
} FormatEncoder;

/* A sniffer needs no more of a file's start than this. */
enum { SNIFF_BYTES = 1024 };

enum { MAX_FORMAT_NAMES = 4 };

/* Roughly what one server core takes, in nanoseconds for each byte of a file or each sample of a
 * picture. They choose where work runs. */
typedef struct {
    double decode_per_byte, decode_per_sample, encode_per_sample;
} FormatCosts;

struct ImageFormat {
    const char *name; /* as messages spell it */
    /* Both lists end with NULL. Outputs get the first suffix. */
    const char *words[MAX_FORMAT_NAMES + 1];    /* for -f; none if it is read only */
    const char *suffixes[MAX_FORMAT_NAMES + 1]; /* with their dots */
    const ImageFormat *written_as; /* set if it is read only: what its files become by default */
    bool is_always_walked;         /* a walk takes the others' names only with -a */
    bool holds_alpha;
    bool stores_gray_as_rgb; /* so a gray picture needs a profile for RGB */
    int most_stored_bytes; /* of a pixel of StoredSamples that are not plain; 0 if it holds none */
    bool holds_pages; /* its encoder adds each page of a source but the first to the file so far */
    unsigned takes;   /* TAKES_ flags */
    int default_quality, default_compression;
    FormatCosts costs;
    /* NULL if all that it needs is linked. Only the sniffer is used before this has been loaded. */
    SharedLibrary *library;
    /* NULL unless another version of its libraries may give other pixels or lossy bytes. */
    uint64_t (*library_version)(void);

    bool (*sniff)(Bytes start);
    /* Fills in a probe whose file the sniffer has accepted. It may leave the orientation to `exif`.
     * For a page after the first, `page` is the one before, with its index raised. */
    bool (*probe)(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
    /* Adds to an empty `metadata` what describes the colours and the density, and those other parts
     * that `keep` names. A damaged part is left out with a warning. */
    bool (*read_metadata)(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                          Error *err);
    const FormatDecoder *decoder;
    const FormatEncoder *encoder;
    /* Whether two files of this format differ only in their compression. A damaged file is the same
     * as no other. NULL means that only equal bytes are the same. */
    bool (*same_picture)(Bytes a, Bytes b, bool *same, Error *err);
};

/* Whether a format that can be either is to be written without loss. */
static inline bool target_is_lossless(const Target *target)
{
    const Probe *source = target->source;
    return target->options->lossless || (target->options->stays_lossless &&
                                         source->format == target->format && source->is_lossless);
}
