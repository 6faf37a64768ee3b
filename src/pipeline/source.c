#include "pipeline/source.h"

#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "core/text.h"
#include "core/utf8.h"

enum { MAX_PIPELINE_BYTES = 4 << 20 };

static bool check_is_text(Bytes bytes, Error *err)
{
    /* Without its mark, UTF-16 shows in the zero half of each ASCII character. */
    bool has_zero_halves = bytes.size >= 4 && !bytes.data[0] == !bytes.data[2] &&
                           !bytes.data[1] == !bytes.data[3] && !bytes.data[0] != !bytes.data[1];
    if (bytes_start_with(bytes, LITERAL("\xff\xfe")) ||
        bytes_start_with(bytes, LITERAL("\xfe\xff")) || has_zero_halves)
        return error_set(err, ERR_USAGE, "the pipeline is in UTF-16; save it as UTF-8");
    if (memchr(bytes.data, 0, bytes.size))
        return error_set(err, ERR_USAGE, "not a pipeline: it holds binary data");
    return true;
}

/* A comment starts at a # that opens a line or has a space after it, which no colour has. */
static void blank_comments(char *text)
{
    bool opens_line = true;
    bool quoted = false;
    for (char *at = text; *at; at++) {
        if (*at == '#' && !quoted && (opens_line || !at[1] || space_length(at + 1)))
            memset(at, ' ', strcspn(at, "\r\n"));
        if (is_line_end(*at)) {
            opens_line = true;
            quoted = false;
        } else if (space_length(at)) {
            at += space_length(at) - 1;
        } else {
            opens_line = false;
            quoted ^= *at == '"';
        }
    }
}

static bool take_text(Source *source, Bytes bytes, const Bindings *bindings, Error *err)
{
    if (bytes.size > 0 && !check_is_text(bytes, err))
        return error_prefix(err, "%s", source->path);
    char *text = strndup(bytes.size > 0 ? (const char *)bytes.data : "", bytes.size);
    if (!text)
        return error_out_of_memory(err);
    blank_comments(text);
    source->text = bindings_expand(bindings, text, err);
    free(text);
    return source->text != NULL;
}

bool source_load(Source *source, const char *argument, const Bindings *bindings, Error *err)
{
    *source = (Source){0};
    if (argument[0] != '@') {
        source->text = bindings_expand(bindings, argument, err);
        return source->text != NULL;
    }
    if (!argument[1])
        return error_set(err, ERR_USAGE, "@ must be followed by the name of a pipeline file");
    source->path = bindings_expand(bindings, argument + 1, err);
    Buffer contents = {0};
    bool loaded = source->path &&
                  read_named_file(source->path, MAX_PIPELINE_BYTES, &contents, err) &&
                  take_text(source, buffer_bytes(&contents), bindings, err);
    buffer_free(&contents);
    return loaded;
}

void source_free(Source *source)
{
    free(source->path);
    free(source->text);
    *source = (Source){0};
}

static int line_number(const char *text, const char *place)
{
    int line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

/* The part of the line around `place` that fits a terminal, without cutting a character. */
static TextSpan excerpt(const char *text, const char *place)
{
    enum { BEFORE = 48, WIDTH = 76 };
    const char *start = place;
    while (start > text && !is_line_end(start[-1]))
        start--;
    start = skip_spaces(start) < place ? skip_spaces(start) : place;
    const char *end = place + strcspn(place, "\r\n");
    end = end > place ? place + trimmed_length(place, (size_t)(end - place)) : end;
    if (end - start > WIDTH && place - start > BEFORE)
        start = place - BEFORE;
    if (end - start > WIDTH)
        end = start + WIDTH;
    while (start < place && utf8_continues(*start))
        start++;
    while (end > place && utf8_continues(*end))
        end--;
    return (TextSpan){start, (size_t)(end - start)};
}

void source_point(const Source *source, TextSpan span, Diagnostic *diagnostic)
{
    TextSpan shown = excerpt(source->text, span.start);
    memcpy(diagnostic->line, shown.start, shown.length);
    diagnostic->line[shown.length] = '\0';
    /* A tab's width depends on the terminal, and any space means the same in a pipeline. */
    for (char *tab = strchr(diagnostic->line, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    diagnostic->at = (size_t)(span.start - shown.start);
    diagnostic->span = min_size(span.length, shown.length - diagnostic->at);
    if (source->path)
        error_prefix(&diagnostic->error, "%s:%d", source->path,
                     line_number(source->text, span.start));
}
