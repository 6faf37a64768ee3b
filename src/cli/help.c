#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/option_table.h"
#include "codec/formats.h"
#include "stages/stage.h"

enum { PAGE_WIDTH = 79, OPTION_WIDTH = 25, STAGE_WIDTH = 28, KEY_WIDTH = 10, LABEL_SIZE = 64 };

/* Words that run on from line to line. */
typedef struct {
    int column, indent;
} Paragraph;

static void put_word(Paragraph *paragraph, const char *word, int length)
{
    if (paragraph->column > paragraph->indent && paragraph->column + 1 + length > PAGE_WIDTH) {
        putchar('\n');
        paragraph->column = 0;
    }
    int gap = paragraph->column < paragraph->indent ? paragraph->indent - paragraph->column
                                                    : paragraph->column > 0;
    paragraph->column += printf("%*s%.*s", gap, "", length, word);
}

static void put_text(Paragraph *paragraph, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");
        put_word(paragraph, text, (int)length);
        text += length + strspn(text + length, " ");
    }
}

/* Starts a row of a list. Its text goes to the right of the label, or below a long one. */
static Paragraph start_row(const char *label, int width)
{
    Paragraph paragraph = {.column = printf("  %s", label), .indent = width + 4};
    if (paragraph.column + 2 > paragraph.indent) {
        putchar('\n');
        paragraph.column = 0;
    }
    return paragraph;
}

static void print_option(const Option *option)
{
    char letter[] = "    ", label[LABEL_SIZE];
    if (option->letter)
        snprintf(letter, sizeof letter, "-%c, ", option->letter);
    if (option->value_is_optional)
        snprintf(label, sizeof label, "%s--%s[=%s]", letter, option->name, option->value_name);
    else
        snprintf(label, sizeof label, "%s--%s %s", letter, option->name,
                 option->value_name ? option->value_name : "");
    Paragraph paragraph = start_row(label, OPTION_WIDTH);
    put_text(&paragraph, option->summary);
    if (option->type == VALUE_FORMAT)
        printf(" %s", format_words().text);
    if (option->type == VALUE_NUMBER)
        printf(" (%d to %d)", (int)option->min, (int)option->max);
    if (option->type == VALUE_NUMBER && option->fallback)
        printf("; %d by default", (int)option->fallback);
    putchar('\n');
}

static void print_options(void)
{
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (option->heading)
            printf("%s%s:\n", option == option_table ? "" : "\n", option->heading);
        print_option(option);
    }
}

static void print_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++) {
        char usage[STAGE_TEXT_SIZE];
        stage_short_usage(*stage, usage);
        Paragraph paragraph = start_row(usage, STAGE_WIDTH);
        put_text(&paragraph, (*stage)->summary);
        putchar('\n');
    }
}

static void print_stage(const Stage *stage)
{
    char text[STAGE_TEXT_SIZE];
    stage_usage(stage, text);
    printf("%s\n\n", text);
    put_text(&(Paragraph){0}, stage->description);
    puts(stage->param_count ? "\n" : "");

    for (const Param *param = stage->params; param < stage->params + stage->param_count; param++) {
        char help[2 * STAGE_TEXT_SIZE];
        param_describe(param, text);
        snprintf(help, sizeof help, "%s: %s", param->help, text);
        Paragraph paragraph = start_row(param->name, KEY_WIDTH);
        put_text(&paragraph, help);
        putchar('\n');
    }
    printf("\nExample:\n  imgkiln -o %s '%s'%s\n", stage->is_source ? "out.png" : "out/",
           stage->example, stage->is_source ? "" : " photos/");
}

static void print_stage_names(void)
{
    Paragraph paragraph = {.indent = 2};
    for (const Stage *const *stage = stage_list; *stage; stage++)
        put_text(&paragraph, (*stage)->name);
    putchar('\n');
}

static void print_short_options(void)
{
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++)
        if (option->is_common)
            print_option(option);

    Paragraph paragraph = {.indent = 2};
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        char name[LABEL_SIZE];
        if (option->letter)
            snprintf(name, sizeof name, "-%c/--%s", option->letter, option->name);
        else
            snprintf(name, sizeof name, "--%s", option->name);
        if (!option->is_common)
            put_text(&paragraph, name);
    }
    putchar('\n');
}

static void print_overview(void)
{
    char opening[2 * sizeof(FormatNames)];
    snprintf(opening, sizeof opening, "Filter %s in batches. Examples:", format_names("and").text);
    put_text(&(Paragraph){0}, opening);
    puts("\n"
         "  imgkiln -o out/ 'gray|blur:5,1.5|resize:512x512' photos/\n"
         "  imgkiln -o thumb.jpg fit:512x512 IMG_0042.JPG\n"
         "  imgkiln --each w=400,800 -f webp,jpg -o 'site/{w}/' 'fit:{w}x' assets/\n"
         "  imgkiln -o - -f png sobel - <in.jpg >edges.png\n"
         "\n"
         "Usage: imgkiln [OPTION]... PIPELINE INPUT...\n"
         "An INPUT is a file, a directory or -. A PIPELINE is stages joined by |:");
    print_stage_names();
    puts("\nOptions:");
    print_short_options();
    puts("\nMore: --help=blur (or any stage), --help=stages, --help=options, man imgkiln");
}

bool help_print(const char *topic, Error *err)
{
    if (!topic) {
        print_overview();
    } else if (strcasecmp(topic, "options") == 0) {
        print_options();
    } else if (strcasecmp(topic, "stages") == 0) {
        print_stages();
    } else {
        const Stage *stage = stage_find(topic, err);
        if (!stage)
            return false;
        print_stage(stage);
    }
    return true;
}

bool help_has_topic(const char *word)
{
    return strcasecmp(word, "options") == 0 || strcasecmp(word, "stages") == 0 ||
           stage_find(word, &(Error){0});
}
