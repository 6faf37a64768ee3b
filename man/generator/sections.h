/* The parts of the man page and the completions that come from the program's own tables. Each is
 * printed on standard output. */
#pragma once

void man_options(void);
void man_stages(void);

void page_index(void);
void page_stages(void);

void bash_options(void);
void bash_stages(void);
void zsh_options(void);
void zsh_stages(void);
void fish_options(void);
void fish_stages(void);
