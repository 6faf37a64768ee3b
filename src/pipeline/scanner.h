/* Cuts a pipeline's text into names and values. Each function moves `*at` past what it reads. */
#pragma once

#include "pipeline/source.h"

typedef struct {
    TextSpan whole; /* the key, the value and its quotes */
    TextSpan key;   /* all zeros if it has none */
    TextSpan text;  /* the value, trimmed and unquoted */
} Value;

/* Skips spaces within the line. */
void scan_blanks(const char **at);
/* A letter, and the letters, digits, dashes and underscores after it. It may be empty. */
TextSpan scan_word(const char **at);
/* Reads up to the next comma or the stage's end. On failure, `whole` is the mistake. */
bool scan_value(const char **at, Value *value, Error *err);

static inline bool ends_stage(char c)
{
    return c == '\0' || c == '|' || is_line_end(c);
}
