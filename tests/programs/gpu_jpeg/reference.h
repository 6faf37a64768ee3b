/* libjpeg-turbo, called directly. What it returns is to be freed. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "core/image.h"

typedef struct {
    int first_component, component_count;
    int first, last, high_bit, low_bit;
} ScriptScan;

typedef struct {
    int count; /* 0 for the library's own */
    ScriptScan scans[MAX_PROGRESSIVE_SCANS];
} Script;

typedef struct {
    int quality;
    int h_factor, v_factor;
    int restart_interval;
    bool optimize, progressive;
    bool shares_tables; /* chroma uses luma's Huffman tables */
    Script script;
    int restart_rows;   /* in place of an interval, which then differs between the scans */
    bool has_red_table; /* Cr has a DC table of its own */
} Coding;

typedef struct {
    uint8_t *data;
    size_t size;
} File;

File reference_encode(const Image *image, const Coding *coding);
/* The whole picture, whatever the region. No pixels if the library had anything to say. */
Image reference_decode(File file, const DecodeRequest *request);
