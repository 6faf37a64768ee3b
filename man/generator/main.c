/* Copies a template from standard input to standard output. A line that holds only a marker, such
 * as @MAN_OPTIONS@, becomes that section. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base.h"
#include "sections.h"

static const struct {
    const char *line;
    void (*print)(void);
} sections[] = {
    {"@MAN_OPTIONS@\n", man_options},   {"@MAN_STAGES@\n", man_stages},
    {"@BASH_OPTIONS@\n", bash_options}, {"@BASH_STAGES@\n", bash_stages},
    {"@ZSH_OPTIONS@\n", zsh_options},   {"@ZSH_STAGES@\n", zsh_stages},
    {"@FISH_OPTIONS@\n", fish_options}, {"@FISH_STAGES@\n", fish_stages},
    {"@PAGE_INDEX@\n", page_index},     {"@PAGE_STAGES@\n", page_stages},
};

static void expand(const char *line)
{
    for (size_t i = 0; i < COUNT(sections); i++) {
        if (strcmp(line, sections[i].line) == 0) {
            sections[i].print();
            return;
        }
    }
    fputs(line, stdout);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) >= 0)
        expand(line);
    free(line);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror("manual-generator");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
