#include "cli/each.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "files/listing/template.h"
#include "sched/params.h"

typedef struct {
    const char *name;
    const char *values[MAX_VARIANTS];
    int count;
} Declaration;

static bool is_name(const char *text)
{
    const char *at = text;
    while (is_letter(*at) || is_digit(*at) || *at == '_')
        at++;
    return is_letter(text[0]) && !*at;
}

static bool refuse_count(Error *err)
{
    return error_set(err, ERR_USAGE, "--each and -f may give each input at most %d outputs",
                     MAX_VARIANTS);
}

static bool add_value(Declaration *declared, const char *value, Error *err)
{
    if (!*value)
        return error_set(err, ERR_USAGE, "--each %s has an empty value", declared->name);
    if (strpbrk(value, "{}"))
        return error_set(err, ERR_USAGE, "--each %s: a value cannot hold a brace, as '%s' does",
                         declared->name, value);
    for (int i = 0; i < declared->count; i++)
        if (strcmp(declared->values[i], value) == 0)
            return error_set(err, ERR_USAGE, "--each %s has the value '%s' twice", declared->name,
                             value);
    if (declared->count == MAX_VARIANTS)
        return refuse_count(err);
    declared->values[declared->count++] = value;
    return true;
}

static bool check_name(const char *name, const Bindings *earlier, Error *err)
{
    if (!is_name(name))
        return error_set(err, ERR_USAGE,
                         "--each: '%s' is no name; use a letter, then letters, digits or _", name);
    if (template_has_field(name))
        return error_set(err, ERR_USAGE, "--each cannot declare {%s}, which is a field of -o%s",
                         name, strcmp(name, "ext") == 0 ? "; give -f a list of formats" : "");
    for (int i = 0; i < earlier->count; i++)
        if (strcmp(earlier->at[i].name, name) == 0)
            return error_set(err, ERR_USAGE,
                             "--each declares %s twice; list its values with commas", name);
    return true;
}

/* As in "w=400, 800", the blanks around a name or a value are no part of it. */
static char *take_word(char **rest, const char *separator)
{
    char *word = strsep(rest, separator);
    word += skip_spaces(word) - word;
    word[trimmed_length(word, strlen(word))] = '\0';
    return word;
}

/* Cuts `text` up. */
static bool declare(Declaration *declared, char *text, const Bindings *earlier, Error *err)
{
    if (!strchr(text, '='))
        return error_set(err, ERR_USAGE, "--each takes NAME=VALUE,... as in w=400,800, not '%s'",
                         text);
    declared->name = take_word(&text, "=");
    if (!check_name(declared->name, earlier, err))
        return false;
    while (text)
        if (!add_value(declared, take_word(&text, ","), err))
            return false;
    return true;
}

/* It works from the end, so that each combination is copied before its place is taken. */
static void combine(Each *each, const Declaration *declared)
{
    each->count *= declared->count;
    for (int i = each->count - 1; i >= 0; i--) {
        Bindings bindings = each->combinations[i / declared->count];
        bindings.at[bindings.count++] =
            (Binding){declared->name, declared->values[i % declared->count]};
        each->combinations[i] = bindings;
    }
}

bool each_parse(Each *each, const Options *options, Error *err)
{
    TextList texts = option_texts(options, OPTION_EACH);
    if (texts.count > MAX_BINDINGS)
        return error_set(err, ERR_USAGE, "--each may declare at most %d names", MAX_BINDINGS);
    *each = (Each){.count = 1};
    each->combinations = allocate_zeroed((texts.count ? MAX_VARIANTS : 1) * sizeof(Bindings), err);
    if (!each->combinations)
        return false;
    for (int i = 0; i < texts.count; i++) {
        Declaration declared = {0};
        each->texts[i] = strdup(texts.at[i]);
        if (!each->texts[i])
            return error_out_of_memory(err);
        if (!declare(&declared, each->texts[i], &each->combinations[0], err))
            return false;
        if (each->count * declared.count * option_format_count(options) > MAX_VARIANTS)
            return refuse_count(err);
        combine(each, &declared);
    }
    return true;
}

void each_free(Each *each)
{
    for (int i = 0; i < MAX_BINDINGS; i++)
        free(each->texts[i]);
    free(each->combinations);
}
