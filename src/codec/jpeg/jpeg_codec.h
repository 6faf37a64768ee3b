/* JPEG, as codec.c calls it. The headers are read and written here; libjpeg-turbo codes the scans.
 */
#pragma once

#include "codec/codec.h"
#include "codec/colour/colour.h"
#include "codec/metadata/metadata.h"

enum { JPEG_MAX_SIDE = 65500, JPEG_MAX_SCANS = 500 };

#define JPEG_TRUNCATED "truncated JPEG: the file ends before the picture does"

static inline bool jpeg_can_hold(Shape shape)
{
    return shape.width <= JPEG_MAX_SIDE && shape.height <= JPEG_MAX_SIDE;
}

static inline bool jpeg_is_cmyk(JpegColour colour)
{
    return colour == JPEG_CMYK || colour == JPEG_YCCK;
}

/* `probe->file` starts with JPEG's signature. Sets everything else but the orientation. */
bool jpeg_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err);
/* Adds to an empty `metadata` the profile, the density, and those other parts that `keep` names. A
 * damaged part is left out with a warning. */
bool jpeg_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err);

typedef struct JpegDecoder JpegDecoder;

JpegDecoder *jpeg_decoder_create(const ReadOptions *options, Error *err); /* borrows `options` */
void jpeg_decoder_destroy(JpegDecoder *decoder);                          /* accepts NULL */
void jpeg_decoder_trim(JpegDecoder *decoder, size_t limit);

/* CMYK comes out as RGB, through `cmyk_transform` unless that is NULL. */
bool jpeg_decode_start(JpegDecoder *decoder, const Probe *probe, const DecodeRequest *request,
                       const ColourTransform *cmyk_transform, Warnings *warnings, Error *err);
bool jpeg_decode_rows(JpegDecoder *decoder, const Image *rows, Error *err);
bool jpeg_decode_finish(JpegDecoder *decoder, Error *err);

typedef struct JpegEncoder JpegEncoder;

JpegEncoder *jpeg_encoder_create(const WriteOptions *options, Error *err); /* borrows `options` */
void jpeg_encoder_destroy(JpegEncoder *encoder);                           /* accepts NULL */
void jpeg_encoder_trim(JpegEncoder *encoder, size_t limit);

/* As encode_memory, but without the metadata. */
size_t jpeg_encode_memory(const WriteOptions *options, const Target *target);
bool jpeg_encode_start(JpegEncoder *encoder, const Target *target, const Metadata *metadata,
                       Error *err);
bool jpeg_encode_rows(JpegEncoder *encoder, const Image *rows, Error *err);
bool jpeg_encode_finish(JpegEncoder *encoder, Bytes *file, Error *err);
bool jpeg_encode_head(JpegEncoder *encoder, const Target *target, const Metadata *metadata,
                      Bytes *head, Error *err);
