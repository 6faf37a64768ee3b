/* Matches a stage's values to its parameters, by position or by key. */
#include <stdlib.h>
#include <string.h>

#include "core/guess.h"
#include "core/text.h"
#include "pipeline/parser.h"
#include "pipeline/scanner.h"
#include "stages/params.h"

static bool span_is(TextSpan span, const char *word)
{
    return word && is_word(span.start, span.length, word);
}

static const Param *param_by_key(const Stage *stage, TextSpan key, Error *err)
{
    Guess guess = guess_start(key.start, key.length);
    bool takes_file = false;
    for (int i = 0; i < stage->param_count; i++) {
        const Param *param = &stage->params[i];
        if (span_is(key, param->name) || span_is(key, param->alias))
            return param;
        guess_consider(&guess, param->name);
        takes_file |= param->type == &param_file;
    }
    error_set(err, ERR_USAGE, "unknown key '%.*s'", shown_length(key.start, key.length), key.start);
    if (!guess_offer(&guess, err) && takes_file)
        error_hint(err, "a file name that holds '=' goes in double quotes");
    return NULL;
}

/* The keyed parameter that has this among its choices, if any has. */
static const Param *param_by_choice(const Stage *stage, TextSpan text)
{
    for (int i = 0; i < stage->param_count; i++) {
        const Param *param = &stage->params[i];
        if (param->keyed && find_word(text.start, text.length, param->choices) >= 0)
            return param;
    }
    return NULL;
}

static bool names_stage(TextSpan text)
{
    const char *end = text.start;
    TextSpan word = scan_word(&end);
    bool ends_there = word.length == text.length || *end == ':';
    return ends_there && stage_named(word.start, word.length);
}

static void hint_at_stray_value(const Stage *stage, const Value *value, Error *err)
{
    const char *start = value->whole.start; /* at least a name and a colon come before it */
    const Param *keyed = param_by_choice(stage, value->text);
    if (keyed)
        error_hint(err, "write %s=%.*s", keyed->name, (int)value->text.length, value->text.start);
    else if (names_stage(value->text))
        error_hint(err, HINT_BAR);
    else if (is_digit(start[0]) && start[-1] == ',' && is_digit(start[-2]))
        error_hint(err, "a comma ends a value, so decimals take a point and lists take spaces");
}

static const Param *param_by_position(const Stage *stage, int position, bool follows_key,
                                      const Value *value, Error *err)
{
    if (follows_key)
        error_set(err, ERR_USAGE, "a value without a key cannot follow one with a key");
    else if (position >= stage->param_count)
        error_set(err, ERR_USAGE, "too many values");
    else if (stage->params[position].keyed)
        error_set(err, ERR_USAGE, "too many values without a key");
    else
        return &stage->params[position];
    hint_at_stray_value(stage, value, err);
    return NULL;
}

static bool parse_text(const Param *param, const char *text, void *args, Error *err)
{
    if (param->type->parse(param, text, (char *)args + param->at, err))
        return true;
    Error cause = *err;
    return error_set(err, ERR_USAGE, "%s %s", param->name, cause.message);
}

static void hint_at_bad_value(TextSpan text, Error *err)
{
    for (size_t i = 1; i + 1 < text.length; i++) {
        if (text.start[i - 1] != ' ' && text.start[i - 1] != ';')
            continue;
        if (text.start[i] == '#') {
            error_hint(err, HINT_COMMENT);
            return;
        }
        if (names_stage((TextSpan){text.start + i, text.length - i})) {
            error_hint(err, HINT_BAR);
            return;
        }
    }
}

static bool take_value(Setup *setup, const Param *param, const Value *value, void *args, Error *err)
{
    TextSpan *given = &setup->values[param - setup->stage->params];
    if (given->start)
        return error_set(err, ERR_USAGE, "%s is given twice", param->name);
    *given = value->text;
    setup->mistake = value->text;
    char *text = strndup(value->text.start, value->text.length);
    if (!text)
        return error_out_of_memory(err);
    bool parsed = parse_text(param, text, args, err);
    free(text);
    if (!parsed && names_stage(value->text))
        error_hint(err, HINT_BAR);
    else if (!parsed)
        hint_at_bad_value(value->text, err);
    return parsed;
}

bool parse_values(Setup *setup, const char **at, void *args, Error *err)
{
    const Stage *stage = setup->stage;
    bool follows_key = false;
    for (;;) {
        Value value = {0};
        bool scanned = scan_value(at, &value, err);
        setup->mistake = scanned && value.key.start ? value.key : value.whole;
        if (!scanned)
            return false;
        if (stage->param_count == 0)
            return error_set(err, ERR_USAGE, "takes no values");
        if (value.text.length == 0)
            return error_set(err, ERR_USAGE, "a value is missing here");
        follows_key |= value.key.start != NULL;
        const Param *param = value.key.start ? param_by_key(stage, value.key, err)
                                             : param_by_position(stage, setup->unkeyed_values,
                                                                 follows_key, &value, err);
        if (!param || !take_value(setup, param, &value, args, err))
            return false;
        if (!follows_key)
            setup->unkeyed_values++;
        if (**at != ',')
            return true;
        ++*at;
    }
}

bool parse_defaults(Setup *setup, void *args, Error *err)
{
    for (int i = 0; i < setup->stage->param_count; i++) {
        const Param *param = &setup->stage->params[i];
        if (setup->values[i].start)
            continue;
        if (param->required)
            return error_set(err, ERR_USAGE, "%s is missing, as in %s", param->placeholder,
                             setup->stage->example);
        bool is_for_labels = setup->params->labels && param->label_fallback;
        const char *fallback = is_for_labels ? param->label_fallback : param->fallback;
        if (fallback && !parse_text(param, fallback, args, err))
            return false;
    }
    return true;
}
