#include "core/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/utf8.h"

enum { MAX_SHOWN = 60 };

/* After ASCII's come the no-break space, the zero-width space and the byte order mark. */
static const char *const spaces[] = {
    " ", "\t", "\r", "\n", "\f", "\v", "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf",
};

size_t space_length(const char *text)
{
    for (size_t i = 0; i < COUNT(spaces); i++)
        if (text[0] == spaces[i][0] && strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

const char *skip_spaces(const char *text)
{
    while (space_length(text))
        text += space_length(text);
    return text;
}

size_t trimmed_length(const char *text, size_t length)
{
    size_t trimmed = 0;
    for (size_t at = 0; at < length;) {
        size_t space = space_length(text + at);
        at += space ? space : 1;
        if (!space)
            trimmed = at;
    }
    return trimmed;
}

bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

int find_word(const char *text, size_t length, const char *const *words)
{
    for (int i = 0; words && words[i]; i++)
        if (is_word(text, length, words[i]))
            return i;
    return -1;
}

bool read_number(const char **at, double *number)
{
    const char *start = skip_spaces(*at);
    char *end = NULL;
    /* Adding zero turns -0 into 0, so that they have one fingerprint. */
    *number = strtod(start, &end) + 0.0;
    /* strtod also takes hexadecimal, "inf" and "nan". */
    if (end == start || (size_t)(end - start) > strspn(start, "+-.0123456789eE") ||
        !isfinite(*number))
        return false;
    *at = skip_spaces(end);
    return true;
}

bool read_symbol(const char **at, const char *symbol)
{
    if (strncmp(*at, symbol, strlen(symbol)) != 0)
        return false;
    *at = skip_spaces(*at + strlen(symbol));
    return true;
}

int shown_length(const char *text, size_t length)
{
    size_t shown = 0;
    while (shown < length && shown < MAX_SHOWN && text[shown] != '\n' && text[shown] != '\r')
        shown++;
    while (shown > 0 && shown < length && utf8_continues(text[shown]))
        shown--;
    return (int)shown;
}

void text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, size - used, format, args);
    va_end(args);
}
