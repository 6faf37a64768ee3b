#include "files/record/record_text.h"

#include <string.h>

enum { BITS_PER_DIGIT = 4, ESCAPE_DIGITS = RECORD_ESCAPE_LENGTH - 1, NOT_A_DIGIT = 0x10 };
enum { SIDE_BITS = 32 };

static char *put_hex(char *to, uint64_t value, int digits)
{
    for (int i = digits - 1; i >= 0; i--, value >>= BITS_PER_DIGIT)
        to[i] = "0123456789abcdef"[value & 0xf];
    return to + digits;
}

/* Random digits defeat branch prediction, so they go through a table, of their values plus 1. */
static bool take_hex(const uint8_t *from, int digits, uint64_t *value)
{
    static const uint8_t table[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                       9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    uint64_t number = 0, all = 0;
    for (int i = 0; i < digits; i++) {
        uint64_t digit = (uint64_t)table[from[i]] - 1;
        all |= digit;
        number = number << BITS_PER_DIGIT | digit;
    }
    *value = number;
    return all < NOT_A_DIGIT;
}

static char *put_numbers(char *to, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to = put_hex(to, numbers[i], RECORD_DIGITS);
        *to++ = ' ';
    }
    return to;
}

void record_line_format(RecordLine *line, const Provenance *provenance, const Path *output)
{
    const OutputSize *size = &provenance->size;
    const uint64_t head[] = {provenance->recipe, provenance->input.hash, provenance->input.stamp,
                             provenance->output.hash, provenance->output.stamp};
    const uint64_t tail[] = {provenance->source, (uint64_t)size->width << SIDE_BITS | size->height,
                             size->bytes};
    char *to = put_numbers(line->text, head, COUNT(head));
    for (const char *from = output->text; *from; from++) {
        if (*from == '%' || (uint8_t)*from < ' ') {
            *to++ = '%';
            to = put_hex(to, (uint8_t)*from, ESCAPE_DIGITS);
        } else {
            *to++ = *from;
        }
    }
    *to++ = '\t';
    to = put_numbers(to, tail, COUNT(tail));
    to[-1] = '\n';
    line->length = (size_t)(to - line->text);
}

/* They have one space between them. */
static bool take_numbers(const uint8_t *at, uint64_t *const *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++, at += RECORD_DIGITS + 1)
        if (!take_hex(at, RECORD_DIGITS, numbers[i]) || (i > 0 && at[-1] != ' '))
            return false;
    return true;
}

static bool parse_head(Bytes line, Provenance *provenance)
{
    uint64_t *const numbers[] = {&provenance->recipe, &provenance->input.hash,
                                 &provenance->input.stamp, &provenance->output.hash,
                                 &provenance->output.stamp};
    return line.size > RECORD_HEAD_LENGTH && line.data[RECORD_HEAD_LENGTH - 1] == ' ' &&
           take_numbers(line.data, numbers, COUNT(numbers));
}

static bool parse_tail(const uint8_t *tab, const uint8_t *end, Provenance *provenance)
{
    uint64_t sides;
    uint64_t *const numbers[] = {&provenance->source, &sides, &provenance->size.bytes};
    if (end - tab != RECORD_TAIL_LENGTH || !take_numbers(tab + 1, numbers, COUNT(numbers)))
        return false;
    provenance->size.width = (uint32_t)(sides >> SIDE_BITS);
    provenance->size.height = (uint32_t)sides;
    return true;
}

static bool parse_path(const uint8_t *at, const uint8_t *end, Path *output)
{
    path_set(output, "", 0);
    for (const uint8_t *escape; (escape = memchr(at, '%', (size_t)(end - at)));
         at = escape + RECORD_ESCAPE_LENGTH) {
        uint64_t value;
        if (end - escape < RECORD_ESCAPE_LENGTH || !take_hex(escape + 1, ESCAPE_DIGITS, &value))
            return false;
        char byte = (char)value;
        path_append(output, (const char *)at, (size_t)(escape - at));
        path_append(output, &byte, 1);
    }
    path_append(output, (const char *)at, (size_t)(end - at));
    return output->length && !output->too_long && strlen(output->text) == output->length;
}

/* Git may have turned the line ends into CRLF. */
static Bytes first_line(Bytes text)
{
    const uint8_t *end = text.size ? memchr(text.data, '\n', text.size) : NULL;
    if (end)
        text.size = (size_t)(end - text.data);
    if (text.size && text.data[text.size - 1] == '\r')
        text.size--;
    return text;
}

bool record_line_parse(Bytes line, Provenance *provenance, Path *output)
{
    line = first_line(line);
    *provenance = (Provenance){0};
    if (!parse_head(line, provenance))
        return false;
    const uint8_t *path = line.data + RECORD_HEAD_LENGTH, *end = line.data + line.size;
    const uint8_t *tab = memchr(path, '\t', (size_t)(end - path));
    return (!tab || parse_tail(tab, end, provenance)) && parse_path(path, tab ? tab : end, output);
}

int record_text_version(Bytes start)
{
    Bytes line = first_line(start);
    size_t digit = strlen(RECORD_HEADER_START);
    if (line.size != digit + 1 || memcmp(line.data, RECORD_HEADER_START, digit) != 0)
        return 0;
    int version = line.data[digit] - '0';
    return version >= 1 && version <= RECORD_VERSION ? version : 0;
}
