/* PNG, as codec.c calls it. Orientation, colour conversion, the limits on pixels and the choice of
 * what metadata to keep are the caller's. */
#pragma once

#include "codec/codec.h"
#include "codec/metadata/metadata.h"

/* `probe->file` starts with PNG's signature. Sets `shape`, `loss`, `decode_memory`, `exif` and
 * `metadata_size`, and refuses metadata past MAX_METADATA_BYTES. If a text chunk holds EXIF, which
 * `exif` cannot borrow, it sets `orientation` from that. */
bool png_probe(Probe *probe, Warnings *warnings, Error *err);
/* Adds to an empty `metadata` the profile, density and colour chunks, and those other parts that
 * `keep` names. A damaged part is left out with a warning. */
bool png_read_metadata(Bytes file, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err);

/* Starting a picture abandons an unfinished one. */
typedef struct PngDecoder PngDecoder;

PngDecoder *png_decoder_create(const ReadOptions *options, Error *err); /* borrows `options` */
void png_decoder_destroy(PngDecoder *decoder);                          /* accepts NULL */
void png_decoder_trim(PngDecoder *decoder, size_t limit);

/* As decode_start, decode_rows and decode_finish. */
bool png_decode_start(PngDecoder *decoder, const Probe *probe, Rect region, Warnings *warnings,
                      Error *err);
bool png_decode_rows(PngDecoder *decoder, const Image *rows, Error *err);
bool png_decode_finish(PngDecoder *decoder, Error *err);

typedef struct PngEncoder PngEncoder;

PngEncoder *png_encoder_create(const WriteOptions *options, Error *err); /* borrows `options` */
void png_encoder_destroy(PngEncoder *encoder);                           /* accepts NULL */
void png_encoder_trim(PngEncoder *encoder, size_t limit);

/* As encode_memory, but without the metadata. */
size_t png_encode_memory(const WriteOptions *options, Shape shape);
/* Writes every part of `metadata` that PNG can hold; `comment` only if `png_text` is empty. */
bool png_encode_start(PngEncoder *encoder, Shape shape, const Metadata *metadata, Error *err);
bool png_encode_rows(PngEncoder *encoder, const Image *rows, Error *err);
bool png_encode_finish(PngEncoder *encoder, Bytes *file, Error *err);

/* Whether two files with PNG's signature differ only in their compression. A damaged file is the
 * same as no other. */
bool png_same_picture(Bytes a, Bytes b, bool *same, Error *err);
