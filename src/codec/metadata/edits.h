/* How kept metadata has to change to describe the output. */
#pragma once

#include "codec/metadata/mapping.h"
#include "codec/metadata/metadata.h"
#include "codec/options.h"

typedef struct {
    Mapping stored; /* from the pixels as the source stores them */
    Mapping shown;  /* from the picture as the first stage got it */
    unsigned keep;  /* as in WriteOptions */
    bool upright;   /* the orientation was applied */
    bool in_place;  /* the source will be gone, so even small omissions are told of */
    bool is_srgb;   /* the colours were converted */
    int density;    /* dots an inch; 0 leaves it */
    Omissions *omissions;
} MetadataEdits;
