/* Colours: rrggbb[aa], with or without #; #rgb[a]; or a name. */
#include <stdlib.h>
#include <string.h>

#include "core/guess.h"
#include "core/text.h"
#include "planner/planner.h"
#include "stages/params.h"

/* CSS's sixteen, their other spellings, and the two that it added first. */
static const struct {
    const char *name;
    uint32_t rgba;
} named_colours[] = {
    {"black", 0x000000ff},   {"silver", 0xc0c0c0ff}, {"gray", 0x808080ff},
    {"grey", 0x808080ff},    {"white", 0xffffffff},  {"maroon", 0x800000ff},
    {"red", 0xff0000ff},     {"purple", 0x800080ff}, {"fuchsia", 0xff00ffff},
    {"magenta", 0xff00ffff}, {"green", 0x008000ff},  {"lime", 0x00ff00ff},
    {"olive", 0x808000ff},   {"yellow", 0xffff00ff}, {"navy", 0x000080ff},
    {"blue", 0x0000ffff},    {"teal", 0x008080ff},   {"aqua", 0x00ffffff},
    {"cyan", 0x00ffffff},    {"orange", 0xffa500ff}, {"transparent", 0x00000000},
};

/* What cannot be seen is black, and so needs no colour channels. */
static Colour colour_from(uint32_t rgba)
{
    if ((rgba & 0xff) == 0)
        return (Colour){0};
    return (Colour){(uint8_t)(rgba >> 24), (uint8_t)(rgba >> 16), (uint8_t)(rgba >> 8),
                    (uint8_t)rgba};
}

static uint32_t double_digits(uint32_t number)
{
    uint32_t doubled = 0;
    for (int digit = 0; digit < 4; digit++)
        doubled |= (number >> 4 * digit & 0xf) * 0x11 << 8 * digit;
    return doubled;
}

/* The short forms need their '#', or a gray level such as 128 would pass for one. */
static bool read_hex(const char *text, Colour *colour)
{
    const char *digits = text + (text[0] == '#');
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    bool is_short = text[0] == '#' && (count == 3 || count == 4);
    if (digits[count] != '\0' || !(is_short || count == 6 || count == 8))
        return false;
    uint32_t number = (uint32_t)strtoul(digits, NULL, 16);
    if (is_short)
        number = double_digits(number);
    *colour = colour_from(count % 3 == 0 ? number << 8 | 0xff : number);
    return true;
}

static bool parse_colour(const Param *param, const char *text, void *value, Error *err)
{
    Colour *colour = value;
    if (read_hex(text, colour))
        return true;
    Guess guess = guess_start(text, strlen(text));
    for (size_t i = 0; i < COUNT(named_colours); i++) {
        if (is_word(text, strlen(text), named_colours[i].name)) {
            *colour = colour_from(named_colours[i].rgba);
            return true;
        }
        guess_consider(&guess, named_colours[i].name);
    }
    param_refuse(param, text, err);
    guess_offer(&guess, err);
    return false;
}

static void describe_colour(const Param *param, char *text)
{
    (void)param;
    text_append(text, STAGE_TEXT_SIZE, "rrggbb, rrggbbaa, #rgb, a basic CSS name or transparent");
}

const ParamType param_colour = {parse_colour, describe_colour, sizeof(Colour)};
