/* The scans that libjpeg-turbo writes, what opens each, and where it ends a run of empty blocks. An
 * encoder has to follow all three to give its bytes. For C and CUDA alike. */
#pragma once

#include "codec/jpeg/markers.h"
#include "core/byte_order.h"

enum { ALL_COMPONENTS = 3, MAX_SCRIPT_SCANS = 10 };

typedef struct {
    uint8_t component;   /* 0 to 2, or ALL_COMPONENTS, which takes them MCU by MCU */
    uint8_t first, last; /* the band, in zigzag order: Ss and Se */
    uint8_t shift;       /* how many low bits are left for later scans: Al */
    bool refines;        /* it adds one bit to what earlier scans gave */
} ScanSpec;

typedef struct {
    const ScanSpec *scans;
    int count;
} ScanScript;

/* The progressive ones are those of jpeg_simple_progression. */
static inline ScanScript scan_script(bool progressive, int components)
{
    static const ScanSpec sequential[] = {{ALL_COMPONENTS, 0, 63, 0, false}};
    /* clang-format off */
    static const ScanSpec gray[] = {
        {ALL_COMPONENTS, 0, 0, 1, false},
        {0, 1, 5, 2, false},
        {0, 6, 63, 2, false},
        {0, 1, 63, 1, true},
        {ALL_COMPONENTS, 0, 0, 0, true},
        {0, 1, 63, 0, true},
    };
    static const ScanSpec colour[MAX_SCRIPT_SCANS] = {
        {ALL_COMPONENTS, 0, 0, 1, false},
        {0, 1, 5, 2, false},
        {2, 1, 63, 1, false},
        {1, 1, 63, 1, false},
        {0, 6, 63, 2, false},
        {0, 1, 63, 1, true},
        {ALL_COMPONENTS, 0, 0, 0, true},
        {2, 1, 63, 0, true},
        {1, 1, 63, 0, true},
        {0, 1, 63, 0, true},
    };
    /* clang-format on */
    static const ScanScript scripts[] = {
        {sequential, COUNT(sequential)}, {gray, COUNT(gray)}, {colour, COUNT(colour)}};
    return scripts[progressive ? 1 + (components > 1) : 0];
}

/* A run of blocks that have no more symbols in their band is ended when it is as long as a symbol
 * can say, or when another block's correction bits might not fit libjpeg's buffer of 1,000. */
PORTABLE bool eob_run_is_full(uint32_t blocks, uint32_t correction_bits)
{
    return blocks >= 0x7fff || correction_bits > 1000 - 63;
}

PORTABLE bool scan_has_dc_table(ScanSpec scan)
{
    return scan.first == 0 && !scan.refines;
}

PORTABLE bool scan_has_ac_table(ScanSpec scan)
{
    return scan.last > 0;
}

/* Each scan has Huffman tables of its own: luma's and then chroma's, with DC before AC. */
PORTABLE int scan_table_count(ScanSpec scan, int components)
{
    int kinds = scan.component == ALL_COMPONENTS && components > 1 ? 2 : 1;
    return kinds * (scan_has_dc_table(scan) + scan_has_ac_table(scan));
}

/* How a DHT segment names the scan's table number `index`. */
PORTABLE uint8_t scan_table_slot(ScanSpec scan, int index)
{
    if (scan.component != ALL_COMPONENTS)
        return AC_FLAG | (scan.component > 0);
    return (uint8_t)(scan_has_ac_table(scan) ? index % 2 * AC_FLAG | index / 2 : index);
}

/* The marker and the length of a segment that takes `size` bytes in all. */
PORTABLE void write_segment_start(uint8_t *out, int marker, size_t size)
{
    out[0] = 0xff;
    out[1] = (uint8_t)marker;
    store_be16(out + MARKER_SIZE, (unsigned)size - MARKER_SIZE);
}

enum { MAX_SCAN_HEADER = 14 };

/* Writes the SOS segment, and returns its size. A table that the scan does not use is named as 0.
 */
PORTABLE size_t write_scan_header(uint8_t *out, ScanSpec scan, int components)
{
    bool has_all = scan.component == ALL_COMPONENTS;
    int first = has_all ? 0 : scan.component, count = has_all ? components : 1;
    int chroma_slots = scan_has_dc_table(scan) << 4 | scan_has_ac_table(scan);
    size_t size = MARKER_SIZE + LENGTH_SIZE;
    out[size++] = (uint8_t)count;
    for (int component = first; component < first + count; component++) {
        out[size++] = (uint8_t)(component + 1);
        out[size++] = (uint8_t)(component ? chroma_slots : 0);
    }
    out[size++] = scan.first;
    out[size++] = scan.last;
    out[size++] = (uint8_t)((scan.refines ? scan.shift + 1 : 0) << 4 | scan.shift);
    write_segment_start(out, MARKER_SOS, size);
    return size;
}
