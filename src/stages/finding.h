/* What stages that look at pixels have found in one picture. */
#pragma once

#include "core/image.h"

/* It is part of its plan's cache key, so it holds only integers, and has no padding. */
typedef struct Finding {
    Shape picture; /* what it was found in */
    Rect content;
    int32_t slope;
    uint8_t paper[4];
} Finding;

/* The most stages of one pipeline that may look at pixels. */
enum { MAX_FINDINGS = 8 };

/* In the order of the stages. */
typedef struct {
    int count;
    Finding list[MAX_FINDINGS];
} Findings;

/* The most memory that a stage may take while it looks. */
enum { ANALYSIS_BYTES = 640 << 10 };
