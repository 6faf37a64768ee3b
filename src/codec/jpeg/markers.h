/* The markers that open a JPEG file's segments. Each follows a byte of FF. */
#pragma once

enum {
    MARKER_SOF0 = 0xc0, /* to SOF15, but for DHT, JPG and DAC */
    MARKER_SOF2 = 0xc2,
    MARKER_DHT = 0xc4,
    MARKER_JPG = 0xc8,
    MARKER_DAC = 0xcc,
    MARKER_SOF15 = 0xcf,
    MARKER_RST0 = 0xd0,
    MARKER_RST7 = 0xd7,
    MARKER_SOI = 0xd8,
    MARKER_EOI = 0xd9,
    MARKER_SOS = 0xda,
    MARKER_DQT = 0xdb,
    MARKER_DRI = 0xdd,
    MARKER_APP0 = 0xe0,
    MARKER_APP1 = 0xe1,
    MARKER_APP2 = 0xe2,
    MARKER_APP11 = 0xeb,
    MARKER_APP12 = 0xec,
    MARKER_APP13 = 0xed,
    MARKER_APP14 = 0xee,
    MARKER_APP15 = 0xef,
    MARKER_JPEG_LS = 0xf7,
    MARKER_COM = 0xfe,
};

enum { MARKER_SIZE = 2, LENGTH_SIZE = 2, MAX_PAYLOAD = 0xffff - LENGTH_SIZE };

/* Added to the slot of a Huffman table for AC coefficients. */
enum { AC_FLAG = 0x10 };
