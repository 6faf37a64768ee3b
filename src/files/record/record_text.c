#include "files/record/record_text.h"

#include <string.h>

enum { BITS_PER_DIGIT = 4, ESCAPE_DIGITS = RECORD_ESCAPE_LENGTH - 1, NOT_A_DIGIT = 0x10 };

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

void record_line_format(RecordLine *line, const Provenance *provenance, const Path *output)
{
    const uint64_t numbers[RECORD_NUMBERS] = {provenance->recipe, provenance->input.hash,
                                              provenance->input.stamp, provenance->output.hash,
                                              provenance->output.stamp};
    char *to = line->text;
    for (int i = 0; i < RECORD_NUMBERS; i++) {
        to = put_hex(to, numbers[i], RECORD_DIGITS);
        *to++ = ' ';
    }
    for (const char *from = output->text; *from; from++) {
        if (*from == '%' || (uint8_t)*from < ' ') {
            *to++ = '%';
            to = put_hex(to, (uint8_t)*from, ESCAPE_DIGITS);
        } else {
            *to++ = *from;
        }
    }
    *to++ = '\n';
    line->length = (size_t)(to - line->text);
}

static bool parse_numbers(Bytes line, Provenance *provenance)
{
    if (line.size <= RECORD_NUMBERS_LENGTH)
        return false;
    uint64_t *const numbers[RECORD_NUMBERS] = {&provenance->recipe, &provenance->input.hash,
                                               &provenance->input.stamp, &provenance->output.hash,
                                               &provenance->output.stamp};
    const uint8_t *at = line.data;
    for (int i = 0; i < RECORD_NUMBERS; i++, at += RECORD_DIGITS + 1)
        if (!take_hex(at, RECORD_DIGITS, numbers[i]) || at[RECORD_DIGITS] != ' ')
            return false;
    return true;
}

static bool parse_path(Bytes line, Path *output)
{
    if (line.size <= RECORD_NUMBERS_LENGTH)
        return false;
    const uint8_t *at = line.data + RECORD_NUMBERS_LENGTH, *end = line.data + line.size;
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
    return !output->too_long && strlen(output->text) == output->length;
}

bool record_line_parse(Bytes line, Provenance *provenance, Path *output)
{
    return parse_numbers(line, provenance) && parse_path(line, output);
}

/* Git may have turned the line ends into CRLF. */
static Bytes line_at(Bytes text, size_t offset, size_t *next)
{
    Bytes line = {text.data + offset, text.size - offset};
    const uint8_t *end = memchr(line.data, '\n', line.size);
    if (end)
        line.size = (size_t)(end - line.data);
    *next = offset + line.size + 1;
    if (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

bool record_text_is_known(Bytes text)
{
    if (text.size == 0)
        return false;
    size_t next;
    Bytes line = line_at(text, 0, &next);
    return line.size == strlen(RECORD_HEADER) && memcmp(line.data, RECORD_HEADER, line.size) == 0;
}

bool record_index_build(RecordIndex *index, Bytes text, Error *err)
{
    *index = (RecordIndex){.text = text};
    if (!record_text_is_known(text))
        return true;
    if (!key_map_reserve(&index->offsets, text.size / RECORD_NUMBERS_LENGTH, err))
        return false;
    size_t next;
    line_at(text, 0, &next);
    for (size_t offset = next; offset < text.size; offset = next) {
        index->line_count++;
        Path output;
        if (!parse_path(line_at(text, offset, &next), &output))
            continue;
        size_t *last = key_map_enter(&index->offsets, key_of_text(output.text, output.length), err);
        if (!last)
            return false;
        *last = offset;
    }
    return true;
}

Bytes record_index_line(const RecordIndex *index, size_t offset)
{
    size_t next;
    return line_at(index->text, offset, &next);
}

bool record_index_find(const RecordIndex *index, const Path *output, Provenance *provenance)
{
    size_t offset = key_map_find(&index->offsets, key_of_text(output->text, output->length));
    return offset != KEY_ABSENT && parse_numbers(record_index_line(index, offset), provenance);
}

void record_index_free(RecordIndex *index)
{
    key_map_free(&index->offsets);
}
