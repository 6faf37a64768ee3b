#include "files/tar/rewrite.h"

#include <stdio.h>

#include "core/bytes.h"

/* A name or a link, which goes in an extension if its field in the header is too short. */
typedef struct {
    const char *text; /* NULL if it stays as it was */
    const char *pax_key;
    char gnu_type;
    bool needs_extension;
} Text;

enum { NAME, LINK, TEXT_COUNT };

bool tar_pad(Buffer *to, Error *err)
{
    static const uint8_t zeros[TAR_BLOCK];
    return buffer_append(to, zeros, (size_t)tar_padded(to->size) - to->size, err);
}

static bool needs_extension(const Text *text)
{
    return text->text && text->needs_extension;
}

/* Says whether it had to be cut. */
static bool fill_field(char *field, size_t size, const char *text)
{
    size_t length = strlen(text);
    memset(field, 0, size);
    memcpy(field, text, min_size(length, size));
    return length > size;
}

/* The same, but it keeps the header's prefix if that still fits the name. */
static bool fill_name(TarHeader *header, const char *name)
{
    Bytes prefix = tar_header_prefix(header);
    if (prefix.size && bytes_start_with(bytes_of_text(name), prefix) && name[prefix.size] == '/')
        name += prefix.size + 1;
    else
        memset(header->prefix, 0, prefix.size);
    return fill_field(header->name, sizeof header->name, name);
}

/* Completes the extension whose header lies at `start`. */
static bool seal_extension(Buffer *to, size_t start, Error *err)
{
    tar_header_seal((TarHeader *)(to->data + start), to->size - start - TAR_BLOCK);
    return tar_pad(to, err);
}

static bool put_pax_record(const Text *text, Buffer *to, Error *err)
{
    /* The length counts its own digits. */
    size_t rest = strlen(" =\n") + strlen(text->pax_key) + strlen(text->text), length = rest + 1;
    while (length != rest + (size_t)snprintf(NULL, 0, "%zu", length))
        length++;
    char start[64];
    snprintf(start, sizeof start, "%zu %s=", length, text->pax_key);
    return buffer_append_bytes(to, bytes_of_text(start), err) &&
           buffer_append_bytes(to, bytes_of_text(text->text), err) &&
           buffer_append(to, "\n", 1, err);
}

static bool is_replaced(const PaxRecord *record, Text texts[TEXT_COUNT])
{
    for (Text *text = texts; text < texts + TEXT_COUNT; text++)
        if (text->text && bytes_equal(record->key, bytes_of_text(text->pax_key))) {
            text->needs_extension = true; /* its field may not allow such characters */
            return true;
        }
    return bytes_equal(record->key, LITERAL("size"));
}

static bool put_pax(const TarHeader *header, Bytes records, Text texts[TEXT_COUNT], Buffer *to,
                    Error *err)
{
    size_t start = to->size;
    bool ok = buffer_append(to, header, TAR_BLOCK, err);
    for (PaxRecord record; ok && pax_next(&records, &record);)
        ok = is_replaced(&record, texts) || buffer_append_bytes(to, record.whole, err);
    for (Text *text = texts; ok && text < texts + TEXT_COUNT; text++) {
        ok = !needs_extension(text) || put_pax_record(text, to, err);
        text->needs_extension = false;
    }
    return ok && seal_extension(to, start, err);
}

static bool put_gnu_extension(const Text *text, Buffer *to, Error *err)
{
    TarHeader header = {.name = "././@LongLink", .type = text->gnu_type};
    memcpy(header.magic, "ustar ", sizeof header.magic);
    header.version[0] = ' ';
    size_t start = to->size;
    return buffer_append(to, &header, TAR_BLOCK, err) &&
           buffer_append(to, text->text, strlen(text->text) + 1, err) &&
           seal_extension(to, start, err);
}

static bool put_extensions(Bytes rest, Text texts[TEXT_COUNT], Buffer *to, Error *err)
{
    bool ok = true;
    while (ok && rest.size > 0) {
        const TarHeader *header = (const TarHeader *)rest.data;
        uint64_t size = 0;
        tar_header_check(header, &size);
        size_t length = TAR_BLOCK + (size_t)tar_padded(size);
        if (header->type == TAR_PAX)
            ok = put_pax(header, (Bytes){rest.data + TAR_BLOCK, (size_t)size}, texts, to, err);
        else if (header->type == TAR_LONG_LINK && !texts[LINK].text)
            ok = buffer_append(to, header, length, err);
        rest = bytes_after(rest, length);
    }
    for (const Text *text = texts; ok && text < texts + TEXT_COUNT; text++)
        ok = !needs_extension(text) || put_gnu_extension(text, to, err);
    return ok;
}

bool tar_rewrite(Bytes headers, const char *name, const char *link, Buffer *to, Error *err)
{
    Bytes extensions = {headers.data, headers.size - TAR_BLOCK};
    TarHeader own;
    memcpy(&own, headers.data + extensions.size, TAR_BLOCK);
    Text texts[TEXT_COUNT] = {
        [NAME] = {name, "path", TAR_LONG_NAME, fill_name(&own, name)},
        [LINK] = {link, "linkpath", TAR_LONG_LINK,
                  link && fill_field(own.link, sizeof own.link, link)},
    };
    return put_extensions(extensions, texts, to, err) && buffer_append(to, &own, TAR_BLOCK, err);
}
