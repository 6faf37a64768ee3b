#include <stdio.h>
#include <string.h>

#include "cli/option_table.h"
#include "sections.h"
#include "stages/stage.h"

/* Prints text within single quotes, with a backslash before each character of `special`. */
static void put_in_quotes(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void put_choices(const Option *option)
{
    const Choice *choices = option_choices(option);
    for (const Choice *choice = choices; choice && choice->name; choice++)
        printf("%s%s", choice == choices ? "" : " ", choice->name);
}

/* All that may follow the stage's colon or one of its commas, each with a space before it. */
static void put_stage_words(const Stage *stage)
{
    for (const Param *param = stage->params; param < stage->params + stage->param_count; param++) {
        if (!param->choices)
            printf(" %s=", param->name);
        for (const char *const *choice = param->choices; choice && *choice; choice++) {
            printf(" %s=%s", param->name, *choice);
            if (!param->keyed)
                printf(" %s", *choice);
        }
    }
}

/* What the templates call each type of value. */
static const char *kind_of(const Option *option)
{
    switch (option->type) {
    case VALUE_NONE:
        return "none";
    case VALUE_FILE:
        return "file";
    case VALUE_DIRECTORY:
        return "directory";
    case VALUE_TOPIC:
        return "topic";
    case VALUE_CHOICES:
    case VALUE_FORMAT:
        return "list";
    default:
        return "word";
    }
}

static bool needs_value(const Option *option)
{
    return option->type != VALUE_NONE && !option->value_is_optional;
}

/* Rows of an associative array: whether a value has to follow, its kind, and its choices. */
void bash_options(void)
{
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        char letter[] = {option->letter, '\0'};
        for (int dashes = option->letter ? 1 : 2; dashes <= 2; dashes++) {
            printf("        [%.*s%s]='%s %s ", dashes, "--", dashes == 1 ? letter : option->name,
                   needs_value(option) ? "required" : "optional", kind_of(option));
            put_choices(option);
            puts("'");
        }
    }
}

void bash_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++) {
        printf("        [%s]='", (*stage)->name);
        put_stage_words(*stage);
        puts("'");
    }
}

static void put_zsh_spec(const Option *option, bool is_long)
{
    bool has_value = is_long ? option->type != VALUE_NONE : needs_value(option);
    const char *joint = option->value_is_optional ? "=-" : "=";
    if (is_long)
        printf("        '--%s%s[", option->name, has_value ? joint : "");
    else
        printf("        '-%c%s[", option->letter, has_value ? "+" : "");
    put_in_quotes(option->summary, "[]:");
    putchar(']');
    if (has_value) {
        printf("%s%s:{_imgkiln_value %s ", option->value_is_optional ? "::" : ":",
               option->value_name, kind_of(option));
        put_choices(option);
        putchar('}');
    }
    puts("'");
}

void zsh_options(void)
{
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (option->letter)
            put_zsh_spec(option, false);
        put_zsh_spec(option, true);
    }
}

void zsh_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++) {
        printf("    stages+=('%s:", (*stage)->name);
        put_in_quotes((*stage)->summary, "");
        printf("') stage_words[%s]='", (*stage)->name);
        put_stage_words(*stage);
        puts("'");
    }
}

void fish_options(void)
{
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        printf("__imgkiln_option %s '%.1s' %s '", option->name, &option->letter,
               needs_value(option) ? "required" : "optional");
        put_in_quotes(option->summary, "");
        printf("' %s ", kind_of(option));
        put_choices(option);
        putchar('\n');
    }
}

void fish_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++) {
        printf("__imgkiln_stage %s '", (*stage)->name);
        put_in_quotes((*stage)->summary, "");
        putchar('\'');
        put_stage_words(*stage);
        putchar('\n');
    }
}
