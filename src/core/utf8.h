/* UTF-8, read strictly: overlong forms, surrogates and codes past U+10FFFF are not characters. */
#pragma once

#include "core/base.h"

enum { NOT_UTF8 = -1 };

typedef struct {
    int32_t code; /* or NOT_UTF8, for one byte */
    size_t size;
} Character;

/* `text` is not empty. */
Character utf8_first(Bytes text);
bool is_utf8(Bytes text);

/* Whether cutting the text before this byte would split a character. */
static inline bool utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}
