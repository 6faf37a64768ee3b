#include "stages/text.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/utf8.h"
#include "stages/stage.h"

enum { MAX_SHOWN = 60, MAX_WORD = 24, MIN_PREFIX = 3 };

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

bool same_letters(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (lower_case(a[i]) != lower_case(b[i]))
            return false;
    return true;
}

bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && same_letters(text, word, length);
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
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end = NULL;
    /* Adding zero turns -0 into 0, so that they have one fingerprint. */
    *number = strtod_l(start, &end, plain) + 0.0;
    freelocale(plain);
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

void text_append(char *text, const char *format, ...)
{
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, STAGE_TEXT_SIZE - used, format, args);
    va_end(args);
}

bool add_hint(Error *err, const char *format, ...)
{
    char hint[STAGE_TEXT_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(hint, sizeof hint, format, args);
    va_end(args);
    Error cause = *err;
    return error_set(err, cause.kind, "%s; %s", cause.message, hint);
}

/* The letters to add, drop, change or swap with a neighbour to make one word the other. */
static int edit_distance(const char *typed, int typed_length, const char *word, int word_length)
{
    int cost[MAX_WORD + 1][MAX_WORD + 1];
    for (int i = 0; i <= typed_length; i++) {
        for (int j = 0; j <= word_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int change = cost[i - 1][j - 1] + (lower_case(typed[i - 1]) != word[j - 1]);
            cost[i][j] = min_int(change, min_int(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && lower_case(typed[i - 1]) == word[j - 2] &&
                lower_case(typed[i - 2]) == word[j - 1])
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[typed_length][word_length];
}

Guess guess_start(const char *typed, size_t length)
{
    return (Guess){.typed = typed, .length = length, .distance = INT_MAX};
}

void guess_consider(Guess *guess, const char *word)
{
    size_t length = strlen(word);
    if (guess->length > MAX_WORD || length > MAX_WORD)
        return;
    size_t shorter = min_size(length, guess->length);
    int distance = edit_distance(guess->typed, (int)guess->length, word, (int)length);
    bool is_close = (size_t)distance <= max_size(length, guess->length) / 3;
    bool is_prefix = shorter >= MIN_PREFIX && same_letters(guess->typed, word, shorter);
    if ((is_close || is_prefix) && distance < guess->distance) {
        guess->best = word;
        guess->distance = distance;
    }
}

bool guess_offer(const Guess *guess, Error *err)
{
    if (guess->best)
        add_hint(err, "did you mean '%s'?", guess->best);
    return guess->best != NULL;
}
