/* A stage's parameters name one of these types, which parses the value and describes it in the
 * help. Each comment gives the C type that the value is read into. */
#pragma once

#include "stages/stage.h"

/* int, from min to max. Any choices stand for max + 1 and up. */
extern const ParamType param_integer;
/* int, odd, from min to max. */
extern const ParamType param_odd;
/* double, from min to max. */
extern const ParamType param_real;
/* double, from min to max, with or without a percent sign. */
extern const ParamType param_percent;
/* int or enum: the index among the choices. */
extern const ParamType param_choice;
/* Colour. */
extern const ParamType param_colour;
/* FileName. */
extern const ParamType param_file;

/* double, from min to max: a number, or the quotient of W:H. */
extern const ParamType param_ratio;

/* Size: WxH. Here and below, but for param_scale, N alone is NxN. */
extern const ParamType param_size;
/* Size: WxH, Wx or xH. */
extern const ParamType param_bounds;
/* Size: WxH, Wx, xH or N%. */
extern const ParamType param_scale;
/* Size: WxH or WxH+X+Y. */
extern const ParamType param_region;

typedef struct {
    char text[4096];
} FileName;

/* What was left out is 0, or for x and y, -1. */
typedef struct {
    int width, height;
    int x, y;
    double percent;
} Size;

/* Moves past the sign between a width and a height, if it comes next. */
bool read_times(const char **at);

/* Says "must be WHAT THE PARAM DESCRIBES, got 'TEXT'", and which choice was probably meant.
 * Returns false. */
bool param_refuse(const Param *param, const char *text, Error *err);

/* The value that fills what the picture does not cover. */
#define COLOUR_PARAM(Args, member, what)                                                           \
    {                                                                                              \
        .name = "color", .alias = "colour", .placeholder = "COLOR", .type = &param_colour,         \
        .at = offsetof(Args, member), .fallback = "white", .help = (what)                          \
    }

#define SIZE_PARAM(Args, kind, what)                                                               \
    {                                                                                              \
        .name = "size", .placeholder = "WxH", .type = &(kind), .at = offsetof(Args, size),         \
        .required = true, .help = (what)                                                           \
    }

#define FILTER_PARAM(Args)                                                                         \
    {                                                                                              \
        .name = "filter", .placeholder = "FILTER", .type = &param_choice,                          \
        .at = offsetof(Args, filter), .choices = filter_names, .fallback = "lanczos",              \
        .label_fallback = "nearest", .help = "how to weigh the pixels"                             \
    }
