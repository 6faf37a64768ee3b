/* Reads and writes pictures of every format on the host, a band of rows at a time, with their
 * metadata and colour profiles. */
#pragma once

#include "codec/colour/space.h"
#include "codec/probe.h"
#include "core/buffer.h"
#include "core/coded_input.h"
#include "core/encoding.h"

BEGIN_C_API

/* One thread's decoders and encoders, with their reusable memory. Starting a picture abandons an
 * unfinished one. */
typedef struct Codec Codec;

Codec *codec_create(const ReadOptions *options, Error *err); /* borrows `options` */
void codec_destroy(Codec *codec);                            /* accepts NULL */
/* Frees the memory that it keeps between pictures. */
void codec_release(Codec *codec);

/* Checks the limits, and takes no memory that grows with the picture. */
bool codec_probe(Codec *codec, Bytes file, Probe *probe, Warnings *warnings, Error *err);
/* Makes it the probe of the same file's next page. */
bool codec_probe_next_page(Codec *codec, Probe *probe, Warnings *warnings, Error *err);
/* The colour space of the pixels that the decoder gives. Its profiles last until the codec's next
 * call. What is wrong with a file's colours is left for the encoder's warnings. */
bool codec_colour_space(Codec *codec, const Probe *probe, ColourSpace *space, Error *err);

/* `probe` and `warnings` are borrowed until the finish. */
bool decode_start(Codec *codec, const Probe *probe, const DecodeRequest *request,
                  Warnings *warnings, Error *err);
/* Fills `rows` with the region's next rows. */
bool decode_rows(Codec *codec, const Image *rows, Error *err);
/* Reads on to the picture's end, so that the verdict does not depend on the region. */
bool decode_finish(Codec *codec, Error *err);
/* What a lane needs to decode the picture instead, if it may try. */
CodedInput decode_describe(const Probe *probe);

/* Whether the quality has a say in the target's bytes. */
bool encode_is_lossy(const Target *target);
/* Fails if the source's samples are as stored, and the target would change them. */
bool encode_keeps_samples(const Target *target, Error *err);
/* What the encoder needs, its output included. */
size_t encode_memory(const Target *target);
/* Fails as encode_start would for the metadata's sake, and encodes nothing. */
bool encode_check_metadata(Codec *codec, const Target *target, Error *err);
bool encode_start(Codec *codec, const Target *target, Error *err);
bool encode_rows(Codec *codec, const Image *rows, Error *err);
/* The file's bytes last until the codec next encodes or is released. */
bool encode_finish(Codec *codec, Bytes *file, Error *err);

/* How a lane would code the target; ENCODING_NONE if only the host can. */
Encoding encode_describe(const Target *target);
/* The bytes that encode_finish would give before those that a lane codes. They last as long. */
bool encode_head(Codec *codec, const Target *target, Bytes *head, Error *err);

/* Whether two files are the same, or differ only in their compression. */
bool codec_same_picture(Bytes a, Bytes b, bool *same, Error *err);

END_C_API
