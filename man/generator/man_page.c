#include <stdio.h>
#include <string.h>

#include "cli/option_table.h"
#include "codec/formats.h"
#include "sections.h"
#include "stages/stage.h"

/* mandoc wants text lines of up to 80 bytes, which leaves room for a long word with escapes. */
enum { BREAK_AFTER = 48 };

/* Prints a character as roff needs it, and returns the bytes that it took. */
static int put_character(char character)
{
    switch (character) {
    case '\\':
        return printf("\\e");
    case '-':
        return printf("\\-");
    case '\'':
        return printf("\\(aq");
    default:
        return printf("%c", character);
    }
}

static void put_literal(const char *text)
{
    for (; *text; text++)
        put_character(*text);
}

/* Prints lines of running text, in which `backquotes` give bold type. */
static void put_prose(const char *text)
{
    bool bold = false;
    int column = 0;
    for (const char *at = text; *at; at++) {
        bool ends_sentence = at > text && at[-1] == '.';
        if (*at == ' ' && (column > BREAK_AFTER || ends_sentence)) {
            putchar('\n');
            column = 0;
        } else if (*at == '`') {
            bold = !bold;
            column += printf("\\f%c", bold ? 'B' : 'R');
        } else {
            if (column == 0 && *at == '.')
                column += printf("\\&");
            column += put_character(*at);
        }
    }
    putchar('\n');
}

static void put_option_name(const Option *option)
{
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    printf("\\fB\\-\\-");
    put_literal(option->name);
    printf("\\fR");
    if (option->value_name)
        printf(option->value_is_optional ? "[=\\fI%s\\fR]" : " \\fI%s\\fR", option->value_name);
}

static void put_conflicts(OptionId id)
{
    bool any = false;
    for (size_t i = 0; i < option_conflict_count; i++) {
        if (option_conflicts[i].first != id)
            continue;
        printf("%s\n\\fB\\-\\-", any ? "," : "Not with");
        put_literal(option_table[option_conflicts[i].second].name);
        printf("\\fR");
        any = true;
    }
    if (any)
        puts(".");
}

void man_options(void)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (option->heading)
            printf(".SS %s\n", option->heading);
        puts(".TP");
        put_option_name(option);
        putchar('\n');
        put_prose(option->manual);
        if (option->type == VALUE_FORMAT)
            printf("Each is %s.\n", format_words().text);
        if (option->type == VALUE_NUMBER)
            printf("From %d to %d.\n", (int)option->min, (int)option->max);
        if (option->type == VALUE_NUMBER && option->fallback)
            printf("The default is %d.\n", (int)option->fallback);
        put_conflicts(id);
    }
}

static void put_param(const Param *param)
{
    char range[STAGE_TEXT_SIZE], help[2 * STAGE_TEXT_SIZE];
    param_describe(param, range);
    snprintf(help, sizeof help, "%s: %s", param->help, range);
    printf(".TP 10n\n.B %s\n", param->name);
    put_prose(help);
}

static void put_stage(const Stage *stage)
{
    char usage[STAGE_TEXT_SIZE];
    stage_short_usage(stage, usage);
    printf(".TP\n\\fB");
    put_literal(usage);
    puts("\\fR");
    put_prose(stage->description);
    printf("Example:\n\\fB");
    put_literal(stage->example);
    puts("\\fR");
    if (!stage->param_count)
        return;
    puts(".RS");
    for (int i = 0; i < stage->param_count; i++)
        put_param(&stage->params[i]);
    puts(".RE");
}

void man_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++)
        put_stage(*stage);
}
