#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "core/guess.h"
#include "core/text.h"
#include "files/path.h"
#include "stages/stage.h"

enum { NAME_SIZE = 64 };

/* What getopt_long returns for an operand, and for the first long option. */
enum { CODE_OPERAND = 1, CODE_FIRST_LONG = 256 };

/* An option may be shortened to any start that no other has. These were such starts in a release,
 * and keep their meaning although newer options share them. */
static const struct {
    const char *name;
    OptionId id;
} kept_abbreviations[] = {
    {"a", OPTION_ALLOW_TRUNCATED},
    {"al", OPTION_ALLOW_TRUNCATED},
    {"all", OPTION_ALLOW_TRUNCATED},
    {"co", OPTION_COMPRESSION},
    {"e", OPTION_EXACT},
    {"ex", OPTION_EXACT},
    {"lo", OPTION_LOG},
    {"pr", OPTION_PROGRESSIVE},
};

typedef struct {
    char letters[2 * OPTION_COUNT + 3];
    struct option names[OPTION_COUNT + COUNT(kept_abbreviations) + 1];
} GetoptTables;

static int argument_rule(const Option *option)
{
    if (option->type == VALUE_NONE)
        return no_argument;
    return option->value_is_optional ? optional_argument : required_argument;
}

static void fill_tables(GetoptTables *tables)
{
    /* '-' returns operands in their place, whatever POSIXLY_CORRECT says, and ':' leaves the
     * complaints to us. */
    *tables = (GetoptTables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        int rule = argument_rule(option);
        tables->names[id] = (struct option){option->name, rule, NULL, CODE_FIRST_LONG + id};
        if (!option->letter)
            continue;
        *letter++ = option->letter;
        if (rule == required_argument)
            *letter++ = ':';
    }
    for (size_t i = 0; i < COUNT(kept_abbreviations); i++) {
        struct option *alias = &tables->names[OPTION_COUNT + i];
        *alias = tables->names[kept_abbreviations[i].id];
        alias->name = kept_abbreviations[i].name;
    }
}

static const Option *option_of_code(int code)
{
    if (code >= CODE_FIRST_LONG)
        return &option_table[code - CODE_FIRST_LONG];
    for (int id = 0; code && id < OPTION_COUNT; id++)
        if (option_table[id].letter == code)
            return &option_table[id];
    return NULL;
}

static bool is_named(const char *name)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (strcmp(option_table[id].name, name) == 0)
            return true;
    return false;
}

static bool is_option_word(const char *word)
{
    if (word[0] != '-' || !word[1])
        return false;
    if (word[1] == '-')
        return is_named(word + 2);
    return !word[2] && option_of_code(word[1]);
}

/* The first option after `after` whose name starts so, or NULL. */
static const Option *next_with_prefix(const char *prefix, const Option *after)
{
    for (const Option *option = after ? after + 1 : option_table;
         option < option_table + OPTION_COUNT; option++)
        if (strncmp(option->name, prefix, strlen(prefix)) == 0)
            return option;
    return NULL;
}

/* The option's name that is closest to a misspelt one, or NULL. */
static const char *nearest_name(const char *name)
{
    Guess guess = guess_start(name, strlen(name));
    for (int id = 0; id < OPTION_COUNT; id++)
        guess_consider(&guess, option_table[id].name);
    return guess.best;
}

static bool explain_ambiguous(const char *word, const char *prefix, const Option *option,
                              Error *err)
{
    error_set(err, ERR_USAGE, "%s is ambiguous; did you mean --%s", word, option->name);
    while ((option = next_with_prefix(prefix, option)))
        text_append(err->message, sizeof err->message,
                    next_with_prefix(prefix, option) ? ", --%s" : " or --%s?", option->name);
    return false;
}

static bool explain_unknown(const char *word, Error *err)
{
    char name[NAME_SIZE];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    if (stage_find(name, err))
        return error_set(err, ERR_USAGE, "%s is a stage, and goes in the pipeline: see --help=%s",
                         name, name);
    if (word[1] != '-' && !is_named(name))
        return error_set(err, ERR_USAGE,
                         "unknown option %s; a file whose name starts with a dash goes after --",
                         word);

    const Option *first = next_with_prefix(name, NULL);
    if (first && next_with_prefix(name, first))
        return explain_ambiguous(word, name, first, err);
    const char *meant = nearest_name(name);
    if (meant)
        return error_set(err, ERR_USAGE, "unknown option %s; did you mean --%s?", word, meant);
    return error_set(err, ERR_USAGE, "unknown option %s", word);
}

/* `word` is the argument that getopt_long stopped in. */
static bool explain_refusal(int code, const char *word, Error *err)
{
    const Option *option = option_of_code(optopt);
    if (option && code == ':')
        return error_set(err, ERR_USAGE, "--%s needs a value: %s", option->name,
                         option->value_name);
    if (option)
        return error_set(err, ERR_USAGE, "--%s takes no value", option->name);
    return explain_unknown(word, err);
}

static bool store(Options *options, const Option *option, const char *text, Error *err)
{
    OptionValue *value = &options->values[option - option_table];
    if (value->given && option->only_once)
        return error_set(err, ERR_USAGE, "--%s can be given only once", option->name);
    value->given = true;
    value->text = text;
    value->number = 1;
    if (option->adds_up && !buffer_append(&value->texts, (const void *)&text, sizeof text, err))
        return false;
    if (!text || option_value_parse(option, text, value, err))
        return true;
    const Error expected = *err;
    return error_set(err, ERR_USAGE, "--%s takes %s, not '%s'", option->name, expected.message,
                     text);
}

/* `word` is the argument that holds the option, and getopt_long has just returned `code`. */
static bool take_option(Options *options, int code, const char *word, char **argv, Error *err)
{
    if (code == '?' || code == ':')
        return explain_refusal(code, word, err);
    /* Else -output and -o=out would write to directories named "utput" and "=out". */
    if (is_named(word + 1) || stage_find(word + 1, err))
        return explain_unknown(word, err);
    if (optarg == word + 2 && optarg[0] == '=')
        return error_set(err, ERR_USAGE, "%.2s takes its value without '='", word);

    const Option *option = option_of_code(code);
    if (optarg && optarg == argv[optind - 1] && is_option_word(optarg))
        return error_set(err, ERR_USAGE, "--%s needs a value, %s, but is followed by the option %s",
                         option->name, option->value_name, optarg);
    return store(options, option, optarg, err);
}

bool options_parse(Options *options, int argc, char **argv, Error *err)
{
    *options = (Options){.operands = argv + 1};
    for (int id = 0; id < OPTION_COUNT; id++)
        options->values[id].number = option_table[id].fallback;
    GetoptTables tables;
    fill_tables(&tables);

    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        if (code == CODE_OPERAND)
            options->operands[options->operand_count++] = optarg;
        else if (!take_option(options, code, word, argv, err))
            return false;
    }
    while (optind < argc)
        options->operands[options->operand_count++] = argv[optind++];
    return true;
}

void options_free(Options *options)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        buffer_free(&options->values[id].texts);
}

TextList option_texts(const Options *options, OptionId id)
{
    const Buffer *texts = &options->values[id].texts;
    return (TextList){(const char *const *)texts->data, (int)(texts->size / sizeof(char *))};
}

int option_format_count(const Options *options)
{
    return max_int(options->values[OPTION_FORMAT].list_count, 1);
}

const ImageFormat *option_format(const Options *options, int index)
{
    const OptionValue *formats = &options->values[OPTION_FORMAT];
    return formats->given ? format_list[formats->list[index]] : NULL;
}

bool option_is_stream(const Options *options, OptionId id)
{
    const char *text = option_text(options, id);
    return text && path_is_standard(text);
}
