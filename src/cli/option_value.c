#include "cli/option_value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"
#include "core/text.h"

/* Moves `*text` past a run of digits. Unlike strtoull, it takes no space, sign or overflow. */
static bool take_number(const char **text, uint64_t *number)
{
    if (!is_digit(**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool parse_number(const Option *option, const char *text, uint64_t *number, Error *err)
{
    if (take_number(&text, number) && !*text && *number >= option->min && *number <= option->max)
        return true;
    return error_set(err, ERR_USAGE, "a whole number from %" PRIu64 " to %" PRIu64, option->min,
                     option->max);
}

/* A number, perhaps with a fraction, and perhaps K, M, G or T for a power of `step`. */
static bool take_amount(const char **text, double step, uint64_t *amount)
{
    static const char prefixes[] = "KMGT";
    size_t length = strspn(*text, "0123456789.");
    char *end;
    double value = strtod(*text, &end);
    if (length == 0 || end != *text + length)
        return false;

    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (!prefix && memchr(*text, '.', length))
        return false;
    for (const char *power = prefixes; prefix && power <= prefix; power++)
        value *= step;
    if (value < 1 || value >= (double)INT64_MAX)
        return false;
    *amount = (uint64_t)(value + 0.5);
    *text = prefix ? end + 1 : end;
    return true;
}

static bool parse_pixels(const char *text, uint64_t *pixels, Error *err)
{
    if (take_amount(&text, 1000, pixels) && !*text)
        return true;
    return error_set(err, ERR_USAGE, "a number of pixels, such as 2000000 or 50M");
}

static bool read_size(const char *text, double step, uint64_t *bytes)
{
    if (!take_amount(&text, strcasestr(text, "iB") ? 1024 : step, bytes))
        return false;
    bool has_prefix = is_letter(text[-1]);
    return !*text || strcasecmp(text, "B") == 0 || (has_prefix && strcasecmp(text, "iB") == 0);
}

static const Choice *find_choice(const Option *option, const char *text, size_t length)
{
    for (const Choice *choice = option_choices(option); choice->name; choice++)
        if (is_word(text, length, choice->name))
            return choice;
    return NULL;
}

static bool expect_choices(const Option *option, const char *lead, Error *err)
{
    const Choice *choices = option_choices(option);
    error_set(err, ERR_USAGE, "%s%s", lead, choices[0].name);
    for (const Choice *choice = choices + 1; choice->name; choice++)
        text_append(err->message, sizeof err->message, "%s%s", choice[1].name ? ", " : " or ",
                    choice->name);
    return false;
}

static bool parse_choice(const Option *option, const char *text, uint64_t *value, Error *err)
{
    const Choice *choice = find_choice(option, text, strlen(text));
    if (!choice)
        return expect_choices(option, "", err);
    *value = choice->value;
    return true;
}

static bool parse_choices(const Option *option, const char *text, uint64_t *set, Error *err)
{
    const Choice *nothing = NULL;
    *set = 0;
    do {
        size_t length = strcspn(text, ",");
        const Choice *choice = find_choice(option, text, length);
        if (!choice)
            return expect_choices(option, "a list of ", err);
        if (choice->value == 0)
            nothing = choice;
        *set |= choice->value;
        text += length;
    } while (*text++);
    return !nothing || !(*set & ~(uint64_t)KEEP_MTIME) ||
           error_set(err, ERR_USAGE, "'%s' by itself", nothing->name);
}

static bool parse_formats(const Option *option, const char *text, OptionValue *value, Error *err)
{
    _Static_assert(FORMAT_COUNT < COUNT(value->list), "the list has room for every format");
    value->list_count = 0;
    do {
        size_t length = strcspn(text, ",");
        const Choice *choice = find_choice(option, text, length);
        if (!choice)
            return expect_choices(option, "", err);
        for (int i = 0; i < value->list_count; i++)
            if (value->list[i] == (int)choice->value)
                return error_set(err, ERR_USAGE, "each format once");
        value->list[value->list_count++] = (int)choice->value;
        text += length;
    } while (*text++);
    value->number = (uint64_t)value->list[0];
    return true;
}

/* Its number stands for the list in a recipe. */
static bool parse_fields(const char *text, uint64_t *number, Error *err)
{
    *number = hash_bytes(text, strlen(text), 0);
    do {
        size_t length = strcspn(text, ",/");
        if (length == 0 || text[0] == '.' || text[length] == '/')
            return error_set(err, ERR_USAGE,
                             "what follows the first dot of members' names, as in "
                             "jpg or jpg,seg.png");
        text += length;
    } while (*text++);
    return true;
}

static bool parse_pattern(const char *text, Error *err)
{
    size_t length = strcspn(text, "/");
    if (length > 0 && (!text[length] || !text[length + 1]))
        return true;
    return error_set(err, ERR_USAGE, "a pattern for a name without its directory, such as '*.png'");
}

/* Moves `*text` past "FORMAT=N" or "N", unless that says again what has been said. */
static bool take_quality(const Option *option, const char **text, OptionValue *value)
{
    size_t length = strcspn(*text, "=,");
    const ImageFormat *format = NULL;
    if ((*text)[length] == '=') {
        format = format_of_word(*text, length);
        if (!format || !(format->takes & TAKES_QUALITY))
            return false;
        *text += length + 1;
    }
    uint64_t number;
    if (!take_number(text, &number) || number < option->min || number > option->max ||
        (format ? value->exceptions[format_index(format)] != 0 : value->number != 0))
        return false;
    if (format)
        value->exceptions[format_index(format)] = (int)number;
    else
        value->number = number;
    return true;
}

static bool parse_quality(const Option *option, const char *text, OptionValue *value, Error *err)
{
    value->number = 0;
    memset(value->exceptions, 0, sizeof value->exceptions);
    for (; take_quality(option, &text, value) && (!*text || *text == ','); text++)
        if (!*text)
            return true;
    return error_set(err, ERR_USAGE,
                     "a whole number from %" PRIu64 " to %" PRIu64
                     ", with any exceptions for lossy formats as in 80,avif=55",
                     option->min, option->max);
}

static bool read_list(const char *text, char separator, OptionValue *value)
{
    value->list_count = 0;
    do {
        uint64_t number;
        if (value->list_count == MAX_GPUS || !take_number(&text, &number) || number > INT32_MAX)
            return false;
        value->list[value->list_count++] = (int)number;
    } while (*text++ == separator);
    return text[-1] == '\0';
}

static bool parse_shard(const char *text, OptionValue *value, Error *err)
{
    if (read_list(text, '/', value) && value->list_count == 2 && value->list[0] >= 1 &&
        value->list[0] <= value->list[1])
        return true;
    return error_set(err, ERR_USAGE, "I/N with I from 1 to N, such as 1/8");
}

static bool parse_devices(const char *text, OptionValue *value, Error *err)
{
    if (read_list(text, ',', value))
        return true;
    return error_set(err, ERR_USAGE, "up to %d device numbers, such as 0 or 0,1", MAX_GPUS);
}

bool option_value_parse(const Option *option, const char *text, OptionValue *value, Error *err)
{
    switch (option->type) {
    case VALUE_NUMBER:
        return parse_number(option, text, &value->number, err);
    case VALUE_PIXELS:
        return parse_pixels(text, &value->number, err);
    case VALUE_BYTES:
        return read_size(text, 1024, &value->number) ||
               error_set(err, ERR_USAGE, "a size, such as 512M or 4G");
    case VALUE_FILE_SIZE:
        return read_size(text, 1000, &value->number) ||
               error_set(err, ERR_USAGE, "a size in bytes, such as 500k or 2M");
    case VALUE_CHOICE:
        return parse_choice(option, text, &value->number, err);
    case VALUE_FORMAT:
        return parse_formats(option, text, value, err);
    case VALUE_FIELDS:
        return parse_fields(text, &value->number, err);
    case VALUE_PATTERN:
        return parse_pattern(text, err);
    case VALUE_CHOICES:
        return parse_choices(option, text, &value->number, err);
    case VALUE_QUALITY:
        return parse_quality(option, text, value, err);
    case VALUE_SHARD:
        return parse_shard(text, value, err);
    case VALUE_DEVICES:
        return parse_devices(text, value, err);
    case VALUE_NONE:
    case VALUE_FILE:
    case VALUE_DIRECTORY:
    case VALUE_TOPIC:
    case VALUE_TEXT:
        break;
    }
    return *text || error_set(err, ERR_USAGE, "a name");
}
