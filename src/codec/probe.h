/* What is known of an input before it is decoded, and of an output before it is encoded. */
#pragma once

#include "codec/colour/tags.h"
#include "codec/jpeg/jpeg_scan.h"
#include "codec/options.h"
#include "codec/palette/stored.h"
#include "codec/png/png_stream.h"
#include "core/error.h"
#include "core/image.h"

typedef struct ImageFormat ImageFormat;

typedef enum { JPEG_GRAY, JPEG_YCBCR, JPEG_RGB, JPEG_CMYK, JPEG_YCCK } JpegColour;

/* What the JPEG probe leaves for the JPEG decoder. */
typedef struct {
    JpegColour colour;
    bool has_split_exif; /* Probe.exif is only its first segment */
    /* The probe follows several scans, or an arithmetic one, to their end. Only then is the rest
     * of this known. */
    bool scans_followed;
    size_t scans_end;
    bool has_end_marker, lacks_scans;
} JpegLayout;

/* One of the pictures in a file that may have several. All zeros stands for an only one. */
typedef struct {
    int index, count;
    size_t at; /* where its format finds it */
} Page;

/* What a file's header says. It borrows the file's bytes and owns nothing, so it may be copied or
 * dropped. All zeros stands for a picture that came from no file. */
typedef struct {
    Bytes file;
    const ImageFormat *format;
    Page page;            /* the one that the rest describes */
    Shape shape;          /* decoded at full size, before it is turned upright */
    int orientation;      /* EXIF's 1 to 8, as recorded */
    bool has_luma;        /* DecodeRequest.luma is allowed */
    bool can_reduce;      /* DecodeRequest.reduction is allowed */
    bool is_cmyk;         /* as stored; the decoder gives RGB */
    bool is_lossless;     /* set only by formats that can be either */
    bool is_scaled;       /* the decoder gives other numbers than are stored, as for 16 bits */
    StoredSamples stored; /* what the decoder gives, where ReadOptions ask for that */
    ColourTags colour;
    const char *loss;     /* what rewriting the file would lose, such as "16-bit depth"; or NULL */
    size_t decode_memory; /* what the decoder needs beside the file and the rows it is given */
    Bytes exif;           /* from the TIFF header on; empty if there is none */
    size_t metadata_size; /* no less than the metadata takes once it is unpacked */
    bool has_scan;        /* it is a JPEG that the GPU may try, and `scan` describes it */
    bool has_stream;      /* likewise, a PNG */
    JpegScan scan;
    PngStream stream;
    JpegLayout jpeg;
} Probe;

/* A file to be written. */
typedef struct {
    const ImageFormat *format;
    const WriteOptions *options;
    Shape shape;         /* with alpha only if the format holds it */
    Transform transform; /* from the upright source to this picture */
    const Probe *source; /* gives the metadata */
    bool refuses_loss;   /* it replaces its source, so metadata that cannot be kept fails it */
    bool becomes_srgb;   /* its stages have left the source's colour space for sRGB */
    Warnings *warnings;
} Target;
