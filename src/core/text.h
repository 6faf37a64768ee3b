/* Words and numbers as users type them. The program never leaves the C locale. */
#pragma once

#include "core/error.h"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_letter(char c)
{
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

/* The bytes that a space at the start of `text` takes, or 0. Line ends count, and so do the
 * invisible characters that editors and web pages leave behind. */
size_t space_length(const char *text);
const char *skip_spaces(const char *text);
/* `length`, less the spaces at the end. */
size_t trimmed_length(const char *text, size_t length);

/* These two ignore letter case. */
bool is_word(const char *text, size_t length, const char *word);
/* The index in `words`, which NULL ends and which may be NULL; or -1. */
int find_word(const char *text, size_t length, const char *const *words);

/* Reads a finite decimal number, and moves past it and the spaces around it. */
bool read_number(const char **at, double *number);
/* Moves past `symbol` and the spaces after it, if it comes next. */
bool read_symbol(const char **at, const char *symbol);

/* How much of a user's text a message quotes. */
int shown_length(const char *text, size_t length);
/* Adds to the text in a buffer of `size` bytes, as far as there is room. */
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
