/* The reference part of docs/stages.md. */
#include <stdio.h>
#include <string.h>

#include "sections.h"
#include "stages/stage.h"

enum { PAGE_WIDTH = 100 };

static void put_paragraph(const char *text)
{
    int column = 0;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column > 0 && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        /* A line that starts with a sign would become a list. */
        const char *lead = strchr("+-*", *word) ? "\\" : "";
        column += printf("%s%.*s", column ? " " : lead, length, word);
        word += length;
    }
    puts("\n");
}

void page_index(void)
{
    puts("| Stage | Does |\n|---|---|");
    for (const Stage *const *stage = stage_list; *stage; stage++)
        printf("| [`%s`](#%s) | %s |\n", (*stage)->name, (*stage)->name, (*stage)->summary);
}

static void put_params(const Stage *stage)
{
    puts("| Key | Means | Takes |\n|---|---|---|");
    for (const Param *param = stage->params; param < stage->params + stage->param_count; param++) {
        char range[STAGE_TEXT_SIZE];
        param_describe(param, range);
        printf("| `%s`", param->name);
        if (param->alias)
            printf(", `%s`", param->alias);
        printf(" | %s | %s |\n", param->help, range);
    }
    putchar('\n');
}

static void put_stage(const Stage *stage)
{
    char usage[STAGE_TEXT_SIZE];
    stage_usage(stage, usage);
    printf("\n### %s\n\n`%s`\n\n", stage->name, usage);
    put_paragraph(stage->description);
    if (stage->param_count)
        put_params(stage);
    printf("Example: `%s`\n\n", stage->example);
    printf("![The example of %s](images/stages/%s.jpg)\n", stage->name, stage->name);
}

void page_stages(void)
{
    for (const Stage *const *stage = stage_list; *stage; stage++)
        put_stage(*stage);
}
