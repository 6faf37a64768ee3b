#include "core/utf8.h"

#include "core/bytes.h"

Character utf8_first(Bytes text)
{
    static const int32_t lowest_of_size[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const Character stray = {NOT_UTF8, 1};
    const uint8_t lead = text.data[0];
    if (lead < 0x80)
        return (Character){lead, 1};

    size_t size = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc0 || lead >= 0xf8 || size > text.size)
        return stray;
    int32_t code = lead & (0x7f >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_continues((char)text.data[i]))
            return stray;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < lowest_of_size[size] || code > 0x10ffff || is_surrogate)
        return stray;
    return (Character){code, size};
}

bool is_utf8(Bytes text)
{
    while (text.size) {
        Character character = utf8_first(text);
        if (character.code == NOT_UTF8)
            return false;
        text = bytes_after(text, character.size);
    }
    return true;
}
