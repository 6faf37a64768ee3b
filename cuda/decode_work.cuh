/* One picture for the decoder. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "core/image.h"

/* One size and region of it. */
struct DecodeView {
    const DecodeRequest *request;
    Image out; /* of the size of jpeg_decoded_rect */
};

/* Its scans are read once for all its views. */
struct DecodeWork {
    const JpegScan *scan;
    const uint8_t *data; /* scan->data on the card, readable to a multiple of 16 at both ends */
    const DecodeView *views;
    int view_count;
    uint32_t *declined; /* on the card; set to 1 at a doubt */
};
