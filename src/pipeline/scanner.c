#include "pipeline/scanner.h"

#include <string.h>

#include "core/text.h"

static TextSpan span_between(const char *start, const char *end)
{
    return (TextSpan){start, trimmed_length(start, (size_t)(end - start))};
}

void scan_blanks(const char **at)
{
    while (!is_line_end(**at) && space_length(*at))
        *at += space_length(*at);
}

TextSpan scan_word(const char **at)
{
    const char *start = *at;
    if (is_letter(*start))
        while (is_letter(**at) || is_digit(**at) || **at == '-' || **at == '_')
            ++*at;
    return (TextSpan){start, (size_t)(*at - start)};
}

static TextSpan scan_key(const char **at)
{
    const char *end = *at;
    TextSpan key = scan_word(&end);
    scan_blanks(&end);
    if (key.length == 0 || *end != '=')
        return (TextSpan){0};
    *at = end + 1;
    scan_blanks(at);
    return key;
}

/* A matrix may go on over several lines: no stage's name starts as a number does. */
static const char *past_row_end(const char *semicolon)
{
    const char *next = skip_spaces(semicolon + 1);
    return is_digit(*next) || *next == '-' || *next == '+' || *next == '.' ? next : semicolon + 1;
}

static TextSpan scan_bare(const char **at)
{
    const char *start = *at;
    while (**at != ',' && !ends_stage(**at))
        *at = **at == ';' ? past_row_end(*at) : *at + 1;
    return span_between(start, *at);
}

static bool scan_quoted(const char **at, Value *value, Error *err)
{
    const char *open = *at;
    const char *close = open + 1 + strcspn(open + 1, "\"\r\n");
    if (*close != '"') {
        value->whole = span_between(open, close);
        return error_set(err, ERR_USAGE, "this quote is never closed");
    }
    value->text = (TextSpan){open + 1, (size_t)(close - open - 1)};
    *at = close + 1;
    scan_blanks(at);
    if (**at == ',' || ends_stage(**at))
        return true;
    value->whole = scan_bare(at);
    return error_set(err, ERR_USAGE, "expected ',' or '|' after the closing quote");
}

bool scan_value(const char **at, Value *value, Error *err)
{
    scan_blanks(at);
    const char *start = *at;
    value->key = scan_key(at);
    if (**at != '"')
        value->text = scan_bare(at);
    else if (!scan_quoted(at, value, err))
        return false;
    value->whole = span_between(start, *at);
    return true;
}
