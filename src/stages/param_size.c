/* Sizes and shapes: WxH and its relatives. */
#include <string.h>

#include "core/image.h"
#include "core/text.h"
#include "stages/params.h"

/* Reads a number of pixels, if one from `min` to MAX_SIDE comes next. */
static bool read_pixels(const char **at, int min, int *pixels)
{
    const char *end = *at;
    int number = 0;
    for (; is_digit(*end) && number <= MAX_SIDE; end++)
        number = number * 10 + (*end - '0');
    if (end == *at || number < min || number > MAX_SIDE)
        return false;
    *pixels = number;
    *at = skip_spaces(end);
    return true;
}

bool read_times(const char **at)
{
    return read_symbol(at, "x") || read_symbol(at, "X") || read_symbol(at, "\u00d7");
}

/* Reads any of the forms, and leaves it to the caller to say which it takes. */
static bool read_size(const char *text, bool takes_square, Size *size)
{
    *size = (Size){.x = -1, .y = -1};
    const char *at = skip_spaces(text);
    if (strchr(at, '%'))
        return read_number(&at, &size->percent) && size->percent > 0 &&
               size->percent <= 100.0 * MAX_SIDE && read_symbol(&at, "%") && *at == '\0';
    read_pixels(&at, 1, &size->width);
    if (read_times(&at))
        read_pixels(&at, 1, &size->height);
    else if (takes_square)
        size->height = size->width;
    else
        return false;
    if (read_symbol(&at, "+") &&
        !(read_pixels(&at, 0, &size->x) && read_symbol(&at, "+") && read_pixels(&at, 0, &size->y)))
        return false;
    return (size->width || size->height) && *at == '\0';
}

static bool refuse_size(const Param *param, const char *text, Error *err)
{
    param_refuse(param, text, err);
    const char *at = text;
    int side = 0;
    if (read_pixels(&at, 1, &side) && *at == '\0')
        return error_hint(err, "a square is %dx%d, and %dx keeps the shape", side, side, side);
    if (param->type == &param_region && strchr(text, ':'))
        return error_hint(err, "a shape is written ratio=W:H");
    if (strchr(text, '>'))
        return error_hint(err, "the stage 'fit' shrinks without enlarging");
    if (strchr(text, '^'))
        return error_hint(err, "the stage 'cover' fills a box");
    return false;
}

static bool parse_size(const Param *param, const char *text, void *value, Error *err)
{
    Size *size = value;
    const ParamType *type = param->type;
    if (!read_size(text, type != &param_scale, size))
        return refuse_size(param, text, err);
    bool lacks_side = !size->width || !size->height;
    if ((size->percent > 0 && type != &param_scale) || (size->x >= 0 && type != &param_region) ||
        (lacks_side && type != &param_scale && type != &param_bounds))
        return param_refuse(param, text, err);
    return true;
}

static void describe_size(const Param *param, char *text)
{
    const char *forms = "WxH";
    if (param->type == &param_bounds)
        forms = "WxH, Wx or xH";
    else if (param->type == &param_scale)
        forms = "WxH, Wx, xH or N%";
    else if (param->type == &param_region)
        forms = "WxH or WxH+X+Y";
    text_append(text, STAGE_TEXT_SIZE, "%s, with sides from 1 to %d", forms, MAX_SIDE);
}

const ParamType param_size = {parse_size, describe_size, sizeof(Size)};
const ParamType param_bounds = {parse_size, describe_size, sizeof(Size)};
const ParamType param_scale = {parse_size, describe_size, sizeof(Size)};
const ParamType param_region = {parse_size, describe_size, sizeof(Size)};

static bool read_ratio(const char *at, double *ratio)
{
    double height = 1;
    if (!read_number(&at, ratio))
        return false;
    if ((read_symbol(&at, ":") || read_symbol(&at, "/") || read_times(&at)) &&
        !(read_number(&at, &height) && height > 0))
        return false;
    *ratio /= height;
    return *at == '\0';
}

static bool parse_ratio(const Param *param, const char *text, void *value, Error *err)
{
    double *ratio = value;
    return (read_ratio(text, ratio) && *ratio >= param->min && *ratio <= param->max) ||
           param_refuse(param, text, err);
}

static void describe_ratio(const Param *param, char *text)
{
    text_append(text, STAGE_TEXT_SIZE, "a ratio such as 16:9 or 1.5, from %.10g to %.10g",
                param->min, param->max);
}

const ParamType param_ratio = {parse_ratio, describe_ratio, sizeof(double)};
