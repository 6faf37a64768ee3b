#include "stages/gravity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/text.h"
#include "stages/params.h"

const char *const compass_names[] = {
    "northwest", "north",     "northeast", "west",      "center",
    "east",      "southwest", "south",     "southeast", NULL,
};

enum { COMPASS_CENTRE = 4, COMPASS_ROW = 3 };

/* What a compass point is spelled with, and how far each word moves from the centre. */
static const struct {
    const char *word;
    int across, down;
} directions[] = {
    {"north", 0, -1}, {"top", 0, -1},   {"upper", 0, -1}, {"south", 0, 1}, {"bottom", 0, 1},
    {"lower", 0, 1},  {"west", -1, 0},  {"left", -1, 0},  {"east", 1, 0},  {"right", 1, 0},
    {"center", 0, 0}, {"centre", 0, 0}, {"middle", 0, 0},
};

/* Fails if no direction comes next, or one on an axis that has had its own. */
static bool read_direction(const char **at, int *across, int *down)
{
    for (size_t i = 0; i < COUNT(directions); i++) {
        size_t length = strlen(directions[i].word);
        if (strncasecmp(*at, directions[i].word, length) != 0)
            continue;
        if ((*across && directions[i].across) || (*down && directions[i].down))
            return false;
        *across += directions[i].across;
        *down += directions[i].down;
        *at += length;
        return true;
    }
    return false;
}

/* One direction, or two in either order: "north", "southeast", "bottom-right", "left top". */
static bool read_compass(const char *at, int *across, int *down)
{
    if (!read_direction(&at, across, down))
        return false;
    if (*at == '\0')
        return true;
    at += strspn(at, "-_ ");
    return read_direction(&at, across, down) && *at == '\0';
}

static bool parse_compass(const Param *param, const char *text, void *value, Error *err)
{
    int across = 0, down = 0;
    if (!read_compass(text, &across, &down))
        return param_refuse(param, text, err);
    *(int *)value = COMPASS_CENTRE + down * COMPASS_ROW + across;
    return true;
}

static bool parse_gravity(const Param *param, const char *text, void *value, Error *err)
{
    int across = 0, down = 0;
    if (!read_compass(text, &across, &down))
        return param_refuse(param, text, err);
    *(Gravity *)value = (Gravity){across / 2.0, down / 2.0};
    return true;
}

static bool read_share(const char **at, double *share)
{
    double percent = 0;
    if (!read_number(at, &percent) || !read_symbol(at, "%") || percent < 0 || percent > 100)
        return false;
    *share = (percent - 50) / 100;
    return true;
}

static bool parse_focus(const Param *param, const char *text, void *value, Error *err)
{
    Gravity *focus = value;
    const char *at = text;
    if (read_share(&at, &focus->x) && read_times(&at) && read_share(&at, &focus->y) && *at == '\0')
        return true;
    return parse_gravity(param, text, value, err);
}

static void describe_compass(const Param *param, char *text)
{
    param_choice.describe(param, text);
    if (param->type == &param_focus)
        text_append(text, STAGE_TEXT_SIZE, ", or a focus such as 30%%x20%%");
}

const ParamType param_compass = {parse_compass, describe_compass, sizeof(int)};
const ParamType param_gravity = {parse_gravity, describe_compass, sizeof(Gravity)};
const ParamType param_focus = {parse_focus, describe_compass, sizeof(Gravity)};

double gravity_start(double share, double length, int side)
{
    double excess = side - length;
    return fmax(fmin(excess * 0.5 + share * side, excess), 0);
}
