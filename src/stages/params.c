/* Numbers, words and file names. */
#include "stages/params.h"

#include <math.h>
#include <string.h>

#include "core/guess.h"
#include "core/text.h"

bool param_refuse(const Param *param, const char *text, Error *err)
{
    char wanted[STAGE_TEXT_SIZE] = "";
    param->type->describe(param, wanted);
    size_t length = strlen(text);
    error_set(err, ERR_USAGE, "must be %s, got '%.*s'", wanted, shown_length(text, length), text);
    Guess guess = guess_start(text, length);
    for (int i = 0; param->choices && param->choices[i]; i++)
        guess_consider(&guess, param->choices[i]);
    guess_offer(&guess, err);
    return false;
}

static void describe_range(const Param *param, const char *kind, char *text)
{
    text_append(text, STAGE_TEXT_SIZE, "%s from %.10g to %.10g", kind, param->min, param->max);
}

static void describe_choices(const Param *param, char *text)
{
    for (int i = 0; param->choices && param->choices[i]; i++) {
        const char *joint = param->choices[i + 1] ? ", " : " or ";
        text_append(text, STAGE_TEXT_SIZE, "%s%s", text[0] ? joint : "", param->choices[i]);
    }
}

/* `unit`, which may be empty, may follow the number. */
static bool read_in_range(const Param *param, const char *text, const char *unit, double *number)
{
    if (!read_number(&text, number))
        return false;
    read_symbol(&text, unit);
    return *text == '\0' && *number >= param->min && *number <= param->max;
}

static bool parse_integer(const Param *param, const char *text, void *value, Error *err)
{
    double number = 0;
    int choice = find_word(text, strlen(text), param->choices);
    if (choice >= 0)
        number = param->max + 1 + choice;
    else if (!read_in_range(param, text, "", &number) || number != floor(number))
        return param_refuse(param, text, err);
    *(int *)value = (int)number;
    return true;
}

static void describe_integer(const Param *param, char *text)
{
    describe_range(param, "a whole number", text);
    describe_choices(param, text);
}

const ParamType param_integer = {parse_integer, describe_integer, sizeof(int)};

static bool parse_odd(const Param *param, const char *text, void *value, Error *err)
{
    return parse_integer(param, text, value, err) &&
           (*(int *)value % 2 == 1 || param_refuse(param, text, err));
}

static void describe_odd(const Param *param, char *text)
{
    describe_range(param, "an odd number", text);
}

const ParamType param_odd = {parse_odd, describe_odd, sizeof(int)};

static bool parse_real(const Param *param, const char *text, void *value, Error *err)
{
    return read_in_range(param, text, "", value) || param_refuse(param, text, err);
}

static void describe_real(const Param *param, char *text)
{
    describe_range(param, "a number", text);
}

const ParamType param_real = {parse_real, describe_real, sizeof(double)};

static bool parse_percent(const Param *param, const char *text, void *value, Error *err)
{
    return read_in_range(param, text, "%", value) || param_refuse(param, text, err);
}

static void describe_percent(const Param *param, char *text)
{
    describe_range(param, "a percentage", text);
}

const ParamType param_percent = {parse_percent, describe_percent, sizeof(double)};

static bool parse_choice(const Param *param, const char *text, void *value, Error *err)
{
    int choice = find_word(text, strlen(text), param->choices);
    if (choice < 0)
        return param_refuse(param, text, err);
    memcpy(value, &choice, sizeof choice);
    return true;
}

const ParamType param_choice = {parse_choice, describe_choices, sizeof(int)};

static bool parse_file(const Param *param, const char *text, void *value, Error *err)
{
    (void)param;
    FileName *name = value;
    size_t length = strlen(text);
    if (length >= sizeof name->text)
        return error_set(err, ERR_USAGE, "name is too long");
    memcpy(name->text, text, length + 1);
    return true;
}

static void describe_file(const Param *param, char *text)
{
    (void)param;
    text_append(text, STAGE_TEXT_SIZE, "a file name");
}

/* The fingerprint takes in the file's contents rather than its name. */
const ParamType param_file = {parse_file, describe_file, 0};
