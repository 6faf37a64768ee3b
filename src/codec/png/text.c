#include "codec/png/text.h"

#include <libdeflate.h>
#include <string.h>
#include <strings.h>

#include "codec/metadata/exif.h"
#include "codec/metadata/metadata.h"
#include "core/bytes.h"

enum { MAX_KEYWORD_LENGTH = 79, FIRST_EXPANSION_GUESS = 4, NO_BREAK_SPACE = 0xa0 };

static void skip(Bytes *bytes, size_t count)
{
    bytes->data += count;
    bytes->size -= count;
}

static bool skip_past(Bytes *bytes, uint8_t terminator)
{
    const uint8_t *end = memchr(bytes->data, terminator, bytes->size);
    if (end)
        skip(bytes, (size_t)(end + 1 - bytes->data));
    return end != NULL;
}

/* Printable Latin-1, with single spaces only between words. */
static bool is_keyword(const char *keyword)
{
    size_t length = strlen(keyword);
    if (length == 0 || length > MAX_KEYWORD_LENGTH)
        return false;
    for (size_t i = 0; i < length; i++) {
        uint8_t letter = (uint8_t)keyword[i];
        if (letter < ' ' || (letter > '~' && letter <= NO_BREAK_SPACE))
            return false;
    }
    return keyword[0] != ' ' && keyword[length - 1] != ' ' && !strstr(keyword, "  ");
}

/* Finds the value as it is stored. False if the chunk is malformed. */
static bool find_value(const Chunk *chunk, Bytes *value, bool *compressed)
{
    *value = chunk->data;
    *compressed = false;
    if (!skip_past(value, '\0'))
        return false;
    if (chunk_is(chunk, "tEXt"))
        return !memchr(value->data, '\0', value->size);
    if (!chunk_is(chunk, "iTXt")) {
        *compressed = true;
        return value->size && value->data[0] == 0 && skip_past(value, 0); /* method 0 is zlib */
    }
    if (value->size < 2 || value->data[0] > 1 || value->data[1] != 0)
        return false;
    *compressed = value->data[0];
    skip(value, 2);
    bool has_language = skip_past(value, '\0');
    return has_language && skip_past(value, '\0'); /* and the translated keyword */
}

/* Nothing records the inflated size, so the room doubles until it suffices or passes the limit. A
 * damaged stream is counted too, which bounds the time that a file can spend here. */
static bool inflate_value(TextReader *reader, Bytes *value, bool *intact, Error *err)
{
    if (!reader->inflater && !(reader->inflater = libdeflate_alloc_decompressor()))
        return error_out_of_memory(err);
    size_t allowance = MAX_METADATA_BYTES - reader->counted;
    size_t room = size_mul(value->size + 1, FIRST_EXPANSION_GUESS), at_least = value->size;
    for (;; room *= 2) {
        room = min_size(room, allowance);
        if (!buffer_reset(&reader->inflated, room, err))
            return false;
        size_t size = 0;
        enum libdeflate_result result = libdeflate_zlib_decompress(
            reader->inflater, value->data, value->size, reader->inflated.data, room, &size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            *intact = result == LIBDEFLATE_SUCCESS;
            *value = (Bytes){reader->inflated.data, size};
            return text_reader_count(reader, max_size(size, at_least), err);
        }
        if (room == allowance)
            return metadata_over_limit(err);
        at_least = room;
    }
}

static int hex_digit(uint8_t letter)
{
    if (letter >= '0' && letter <= '9')
        return letter - '0';
    int lower = letter | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* `bytes` has room for them all. Gives their number, or 0 if the text is malformed. */
static size_t decode_hex(Bytes text, uint8_t *bytes)
{
    enum { HEADING_LINES = 3 }; /* an empty one, the type and the size */
    for (int line = 0; line < HEADING_LINES; line++)
        if (!skip_past(&text, '\n'))
            return 0;
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ')
            continue;
        int digit = hex_digit(text.data[i]);
        if (digit < 0)
            return 0;
        bytes[digits / 2] = (uint8_t)(digits % 2 ? bytes[digits / 2] | digit : digit << 4);
        digits++;
    }
    return digits / 2;
}

static bool is_named(const char *text, const char *name)
{
    return strcasecmp(text, name) == 0;
}

static TextKind raw_profile_kind(const char *type, Bytes content)
{
    enum { IPTC_TAG = 0x1c }; /* else it is in Photoshop's wrapping, perhaps with EXIF beside it */
    bool has_exif_label = exif_without_label(content).size < content.size;
    if (!content.size)
        return TEXT_DAMAGED;
    if (is_named(type, "exif") || (is_named(type, "APP1") && has_exif_label))
        return TEXT_EXIF;
    if (is_named(type, "xmp"))
        return TEXT_XMP;
    if (is_named(type, "icc") || is_named(type, "icm"))
        return TEXT_PROFILE;
    return is_named(type, "iptc") && content.data[0] == IPTC_TAG ? TEXT_PLAIN : TEXT_OPAQUE;
}

/* ImageMagick and ExifTool store EXIF, XMP and the like in hexadecimal, as "raw profiles". They
 * come out of that wrapping here, so that a position in them is found like any other. */
static bool classify(TextReader *reader, Text *text, Error *err)
{
    static const char raw_prefix[] = "Raw profile type ";
    size_t prefix_length = sizeof raw_prefix - 1;
    if (strncasecmp(text->keyword, raw_prefix, prefix_length) != 0) {
        text->kind = is_named(text->keyword, XMP_KEYWORD) ? TEXT_XMP : TEXT_PLAIN;
        return true;
    }
    if (!buffer_reset(&reader->decoded, text->value.size / 2 + 1, err))
        return false;
    Bytes content = {reader->decoded.data, decode_hex(text->value, reader->decoded.data)};
    text->kind = raw_profile_kind(text->keyword + prefix_length, content);
    text->value = text->kind == TEXT_EXIF ? exif_without_label(content) : content;
    return true;
}

bool chunk_has_text(const Chunk *chunk)
{
    return chunk_is(chunk, "tEXt") || chunk_is(chunk, "zTXt") || chunk_is(chunk, "iTXt") ||
           chunk_is(chunk, "iCCP");
}

bool text_reader_count(TextReader *reader, size_t size, Error *err)
{
    if (size > MAX_METADATA_BYTES - reader->counted)
        return metadata_over_limit(err);
    reader->counted += size;
    return true;
}

bool text_read(TextReader *reader, const Chunk *chunk, Text *text, Error *err)
{
    *text = (Text){0};
    bool compressed, intact = true;
    if (!chunk_is_intact(chunk) || !find_value(chunk, &text->value, &compressed))
        return text_reader_count(reader, chunk->whole.size, err);
    size_t stored = chunk->whole.size - (compressed ? text->value.size : 0);
    if (!text_reader_count(reader, stored, err))
        return false;
    if (compressed && !inflate_value(reader, &text->value, &intact, err))
        return false;
    if (!intact)
        return true;
    text->keyword = (const char *)chunk->data.data;
    if (chunk_is(chunk, "iCCP")) {
        text->kind = TEXT_PROFILE; /* its name means nothing, so an odd one does no harm */
        return true;
    }
    return !is_keyword(text->keyword) || classify(reader, text, err);
}

void text_reader_free(TextReader *reader)
{
    libdeflate_free_decompressor(reader->inflater);
    buffer_free(&reader->inflated);
    buffer_free(&reader->decoded);
}
