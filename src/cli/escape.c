#include "cli/escape.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "core/utf8.h"

enum { MAX_CHARACTER_SIZE = 4, ESCAPE_SIZE = 12 };

static Character next_character(const char *text)
{
    return utf8_first((Bytes){(const uint8_t *)text, strnlen(text, MAX_CHARACTER_SIZE)});
}

/* Whether the character could move a terminal's cursor, end a line or turn one round. */
static bool is_control(int32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* The length of the escape for the character at `text`, or 0 if it needs none. */
typedef int Escaper(const char *text, int32_t code, char escape[ESCAPE_SIZE]);

static int escape_for_people(const char *text, int32_t code, char escape[ESCAPE_SIZE])
{
    static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (!is_control(code))
        return 0;
    if (code >= 0x80)
        return snprintf(escape, ESCAPE_SIZE, "\\u%04x", (unsigned)code);
    uint8_t byte = (uint8_t)text[0];
    if (byte < COUNT(letters) && letters[byte])
        return snprintf(escape, ESCAPE_SIZE, "\\%c", letters[byte]);
    return snprintf(escape, ESCAPE_SIZE, "\\x%02x", byte);
}

static int escape_for_json(const char *text, int32_t code, char escape[ESCAPE_SIZE])
{
    if (code == '"' || code == '\\')
        return snprintf(escape, ESCAPE_SIZE, "\\%c", text[0]);
    if (!is_control(code))
        return 0;
    return snprintf(escape, ESCAPE_SIZE, "\\u%04x", code == NOT_UTF8 ? 0xfffd : (unsigned)code);
}

static void put_text(const char *text, Escaper *escaper, FILE *to)
{
    const char *unwritten = text;
    while (*text) {
        Character character = next_character(text);
        char escape[ESCAPE_SIZE];
        if (escaper(text, character.code, escape)) {
            fwrite(unwritten, 1, (size_t)(text - unwritten), to);
            fputs(escape, to);
            unwritten = text + character.size;
        }
        text += character.size;
    }
    fputs(unwritten, to);
}

void put_escaped(const char *text, FILE *to)
{
    put_text(text, escape_for_people, to);
}

static int character_columns(const char *text, int32_t code)
{
    char escape[ESCAPE_SIZE];
    int escape_length = escape_for_people(text, code, escape);
    if (escape_length)
        return escape_length;
    int columns = wcwidth((wchar_t)code);
    return columns < 0 ? 1 : columns;
}

int escaped_columns(const char *text, size_t size)
{
    /* The program stays in the C locale, where wcwidth knows only ASCII. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    int columns = 0;
    for (size_t at = 0; at < size && text[at];) {
        Character character = next_character(text + at);
        columns += character_columns(text + at, character.code);
        at += character.size;
    }
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    return columns;
}

void put_json_string(const char *text, FILE *to)
{
    if (!text) {
        fputs("null", to);
        return;
    }
    fputc('"', to);
    put_text(text, escape_for_json, to);
    fputc('"', to);
}

void put_base64(const char *text, FILE *to)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(text);
    for (size_t at = 0; at < length; at += 3) {
        uint8_t bytes[3] = {0};
        size_t count = min_size(length - at, sizeof bytes);
        memcpy(bytes, text + at, count);
        int bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (size_t i = 0; i < 4; i++)
            fputc(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=', to);
    }
}
