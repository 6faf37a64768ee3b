/* libjpeg-turbo, called directly. What it returns is to be freed. */
#pragma once

#include "core/image.h"

typedef struct {
    int quality;
    int h_factor, v_factor;
    int restart_interval;
    bool optimize, progressive;
    bool shares_tables; /* chroma uses luma's Huffman tables */
} Coding;

typedef struct {
    uint8_t *data;
    size_t size;
} File;

File reference_encode(const Image *image, const Coding *coding);
/* The whole picture, whatever the region. No pixels if the library had anything to say. */
Image reference_decode(File file, const DecodeRequest *request);
