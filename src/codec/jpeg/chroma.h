/* How libjpeg turns planes of YCbCr into RGB, for C and CUDA alike. */
#pragma once

#include "codec/jpeg/dct.h"
#include "codec/jpeg/jpeg_scan.h"

typedef enum {
    UPSAMPLE_NONE,
    UPSAMPLE_REPEAT, /* each sample serves two columns */
    UPSAMPLE_ACROSS, /* weighs the nearer sample 3 to 1 */
    UPSAMPLE_BOTH,   /* and the nearer row likewise */
} Upsampling;

/* Chroma is reduced less than luma where that spares upsampling both ways. */
typedef struct {
    int block_side;     /* samples that a block gives each way */
    int x_step, y_step; /* pixels for each sample */
    int width, height;  /* in samples */
} ChromaLayout;

PORTABLE ChromaLayout chroma_layout(const JpegScan *scan, int reduction)
{
    ChromaLayout layout = {BLOCK_SIDE / reduction, scan->h_factor, scan->v_factor, 0, 0};
    if (reduction > 1 && layout.x_step == 2 && layout.y_step == 2) {
        layout.block_side *= 2;
        layout.x_step = layout.y_step = 1;
    }
    layout.width = ceil_div(scan->width, reduction * layout.x_step);
    layout.height = ceil_div(scan->height, reduction * layout.y_step);
    return layout;
}

PORTABLE Upsampling choose_upsampling(ChromaLayout layout)
{
    if (layout.x_step == 1)
        return UPSAMPLE_NONE;
    if (layout.block_side == 1 || layout.width <= 2)
        return UPSAMPLE_REPEAT;
    return layout.y_step == 2 ? UPSAMPLE_BOTH : UPSAMPLE_ACROSS;
}

/* An upsampled value is a sum of sixteenths. This is added to it before they are dropped. */
PORTABLE int upsampling_bias(Upsampling upsampling, bool is_odd_column)
{
    if (upsampling == UPSAMPLE_BOTH)
        return is_odd_column ? 7 : 8;
    return is_odd_column ? 8 : 4;
}

/* What a step of chroma adds to luma, in 65536ths. Each channel's sum is rounded once. */
enum {
    YCC_SHIFT = 16,
    RED_BY_CR = 91881,
    GREEN_BY_CB = -22554,
    GREEN_BY_CR = -46802,
    BLUE_BY_CB = 116130,
};
