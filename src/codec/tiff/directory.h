/* Writes the directory that follows a page's strips, and links it into the file's chain. */
#pragma once

#include "codec/metadata/metadata.h"
#include "codec/probe.h"
#include "codec/tiff/strips.h"

typedef struct {
    Buffer bytes;
    bool big_endian;
    size_t link_at; /* where the next directory's offset belongs */
    Buffer values;  /* of the tags in hand */
} TiffOutput;

bool directory_start_file(TiffOutput *output, bool big_endian, Error *err);
/* `sizes` are the strips', as uint32_t. The EXIF is in the file's byte order. */
bool directory_write(TiffOutput *output, const Strips *strips, Bytes sizes, Page page,
                     const Metadata *metadata, Error *err);
