/* JPEG and PNG on the host, a band of rows at a time, with their metadata and colour profiles. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "core/buffer.h"
#include "core/format.h"
#include "core/image.h"

BEGIN_C_API

typedef struct {
    uint64_t max_pixels;
    bool to_srgb, ignore_orientation, allow_truncated;
    bool find_loss; /* Probe.loss is wanted, which for a JPEG takes a pass over the whole file */
} ReadOptions;

enum { KEEP_EXIF = 1, KEEP_XMP = 2, KEEP_TEXT = 4, KEEP_GPS = 8, KEEP_ALL = 15 };

typedef enum { SUBSAMPLING_BY_QUALITY, SUBSAMPLING_420, SUBSAMPLING_444 } Subsampling;

typedef struct {
    int quality;
    Subsampling subsampling;
    bool progressive, optimize;
    int compression;
    int density; /* dots an inch; 0 carries the input's over */
    unsigned keep;
} WriteOptions;

typedef struct CodecParams {
    ReadOptions read;
    WriteOptions write;
} CodecParams;

typedef enum { JPEG_GRAY, JPEG_YCBCR, JPEG_RGB, JPEG_CMYK, JPEG_YCCK } JpegColour;

/* What the JPEG probe leaves for the JPEG decoder. */
typedef struct {
    JpegColour colour;
    bool has_profile;
    /* The probe follows several scans, or an arithmetic one, to their end. Only then is the rest
     * of this known. */
    bool is_surveyed;
    size_t scans_end;
    bool has_end_marker, lacks_scans;
} JpegLayout;

/* What a file's header says. It borrows the file's bytes and owns nothing, so it may be copied or
 * dropped. All zeros stands for a picture that came from no file. */
typedef struct {
    Bytes file;
    Format format;
    Shape shape;          /* decoded at full size, before it is turned upright */
    int orientation;      /* EXIF's 1 to 8, as recorded */
    bool has_luma;        /* DecodeRequest.luma is allowed */
    bool can_reduce;      /* DecodeRequest.reduction is allowed */
    const char *loss;     /* what rewriting the file would lose, such as "16-bit depth"; or NULL */
    size_t decode_memory; /* what the decoder needs beside the file and the rows it is given */
    Bytes exif;           /* from the TIFF header on; empty if there is none */
    size_t metadata_size; /* no less than the metadata takes once it is unpacked */
    bool has_scan;        /* `scan` is set, and its pixels need no colour conversion */
    JpegScan scan;
    JpegLayout jpeg;
} Probe;

/* One thread's decoder and encoder, with their reusable memory. Starting a picture abandons an
 * unfinished one. */
typedef struct Codec Codec;

Codec *codec_create(const CodecParams *params, Error *err); /* borrows `params` */
void codec_destroy(Codec *codec);                           /* accepts NULL */
/* Frees buffers that have grown past `limit`. */
void codec_trim(Codec *codec, size_t limit);

/* Checks the limits, and takes no memory that grows with the picture. */
bool codec_probe(Codec *codec, Bytes file, Probe *probe, Warnings *warnings, Error *err);

/* `probe` and `warnings` are borrowed until the finish. */
bool decode_start(Codec *codec, const Probe *probe, const DecodeRequest *request,
                  Warnings *warnings, Error *err);
/* Fills `rows` with the region's next rows. */
bool decode_rows(Codec *codec, const Image *rows, Error *err);
/* Reads on to the picture's end, so that the verdict does not depend on the region. */
bool decode_finish(Codec *codec, Error *err);

/* A file to be written. */
typedef struct {
    Format format;
    Shape shape;         /* without alpha, for JPEG */
    const Probe *source; /* gives the metadata */
    Warnings *warnings;
} Target;

/* What the encoder needs, its output included. */
size_t encode_memory(const Codec *codec, const Target *target);
bool encode_start(Codec *codec, const Target *target, Error *err);
bool encode_rows(Codec *codec, const Image *rows, Error *err);
/* The file's bytes last until the codec next encodes or is trimmed. */
bool encode_finish(Codec *codec, Bytes *file, Error *err);

/* Whether the target is a JPEG that the GPU can code: baseline, with the standard tables. */
bool encode_is_baseline(const Codec *codec, const Target *target);
bool encode_subsamples(const WriteOptions *options);
/* The bytes that encode_finish would give before such a JPEG's coded data. They last as long. */
bool encode_jpeg_head(Codec *codec, const Target *target, Bytes *head, Error *err);

/* Whether two files are the same, or PNGs that differ only in their compression. */
bool codec_same_picture(Bytes a, Bytes b, bool *same, Error *err);

END_C_API
