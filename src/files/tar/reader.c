#include "files/tar/reader.h"

#include <inttypes.h>

#include "core/bytes.h"

enum { READ_AHEAD = 8 << 10, MAX_USUAL_RUN = 64 << 10, ZEROS_AT_ONCE = 256 << 10 };
/* Where GNU tar says that a sparse file's map goes on in another block. */
enum { MAP_GOES_ON_IN_HEADER = 482, MAP_GOES_ON_IN_BLOCK = 504 };

/* A member whose headers are being read. */
typedef struct {
    size_t length; /* of those read so far */
    bool has_size, is_sparse;
    uint64_t size;
} Headers;

static uint64_t bytes_from(const TarReader *reader, uint64_t at)
{
    return reader->input->size - at;
}

/* Samples are alike, so a read that is as long as the latest runs brings a picture's captions and
 * the next picture's headers, and no more. Says whether this look starts a run. */
static bool note_look(TarReader *reader, uint64_t at, size_t size)
{
    bool starts_run = at < reader->run_at || at > reader->run_end;
    if (starts_run) {
        size_t last_run = min_size(reader->run_end - reader->run_at, MAX_USUAL_RUN);
        reader->usual_run = max_size(last_run, reader->usual_run - reader->usual_run / 32);
        reader->run_at = at;
    }
    reader->run_end = at + size;
    return starts_run;
}

/* The archive has that many bytes at `at`. */
static const uint8_t *view(TarReader *reader, uint64_t at, size_t size, Error *err)
{
    Buffer *window = &reader->window;
    bool starts_run = note_look(reader, at, size);
    if (at >= reader->window_at && at + size <= reader->window_at + window->size)
        return window->data + (at - reader->window_at);
    /* Doubling keeps a long run of extensions from being read over and over. */
    size_t wanted = starts_run ? max_size(size, reader->usual_run) : max_size(2 * size, READ_AHEAD);
    wanted = min_size(wanted, bytes_from(reader, at));
    Input part = input_part(reader->input, at, wanted);
    reader->window_at = at;
    if (buffer_reset(window, wanted, err) && input_read(&part, window->data, err))
        return window->data;
    window->size = 0;
    return NULL;
}

static bool is_damaged(const TarReader *reader, const char *cause, Error *err)
{
    return error_set(err, ERR_INPUT, "the archive is damaged at byte %" PRIu64 ": %s", reader->next,
                     cause);
}

static bool refuse_start(TarReader *reader, Error *err)
{
    const struct {
        Bytes magic;
        const char *tool;
    } packers[] = {{LITERAL("\x1f\x8b"), "gzip"},        {LITERAL("BZh"), "bzip2"},
                   {LITERAL("\3757zXZ"), "xz"},          {LITERAL("\x28\xb5\x2f\xfd"), "zstd"},
                   {LITERAL("\x04\x22\x4d\x18"), "lz4"}, {LITERAL("PK\3\4"), "zip"}};
    Bytes start = {NULL, min_size(reader->input->size, TAR_BLOCK)};
    if (start.size == 0)
        return error_set(err, ERR_INPUT, "the file is empty");
    start.data = view(reader, 0, start.size, err);
    if (!start.data)
        return false;
    for (size_t i = 0; i < COUNT(packers); i++)
        if (bytes_start_with(start, packers[i].magic))
            return error_set(err, ERR_INPUT,
                             "compressed with %s, but only plain tar archives can be read",
                             packers[i].tool);
    return error_set(err, ERR_INPUT, "not a tar archive%s",
                     start.size < TAR_BLOCK ? ", or one that is cut short" : "");
}

/* The next `size` bytes of the member's headers, or NULL. */
static const uint8_t *take(TarReader *reader, Headers *headers, uint64_t size, Error *err)
{
    size_t before = headers->length;
    if (size > TAR_MAX_HEADERS - before) {
        is_damaged(reader, "a member's headers are over the limit of 1M", err);
        return NULL;
    }
    headers->length += (size_t)size;
    if (headers->length > bytes_from(reader, reader->next)) {
        error_set(err, ERR_INPUT, "the archive is cut short after %zu bytes", reader->input->size);
        return NULL;
    }
    const uint8_t *all = view(reader, reader->next, headers->length, err);
    return all ? all + before : NULL;
}

static bool set_text(Buffer *text, Bytes value, Error *err)
{
    text->size = 0;
    return buffer_append_bytes(text, tar_text(value.data, value.size), err);
}

static bool read_pax(TarReader *reader, Headers *headers, Bytes rest, Error *err)
{
    for (PaxRecord record; rest.size > 0 && rest.data[0] != '\0';) {
        if (!pax_next(&rest, &record))
            return is_damaged(reader, "a PAX header is malformed", err);
        bool is_name = bytes_equal(record.key, LITERAL("GNU.sparse.name")) ||
                       (bytes_equal(record.key, LITERAL("path")) && !headers->is_sparse);
        headers->is_sparse |= bytes_start_with(record.key, LITERAL("GNU.sparse."));
        if ((is_name && !set_text(&reader->name, record.value, err)) ||
            (bytes_equal(record.key, LITERAL("linkpath")) &&
             !set_text(&reader->link, record.value, err)))
            return false;
        if (!bytes_equal(record.key, LITERAL("size")))
            continue;
        headers->has_size = pax_number(record.value, &headers->size);
        if (!headers->has_size)
            return is_damaged(reader, "a member's size is no number, or too large a one", err);
    }
    return true;
}

static bool read_extension(TarReader *reader, Headers *headers, char type, uint64_t size,
                           Error *err)
{
    Bytes content = {take(reader, headers, tar_padded(size), err), (size_t)size};
    if (!content.data)
        return false;
    if (type == TAR_PAX)
        return read_pax(reader, headers, content, err);
    return set_text(type == TAR_LONG_NAME ? &reader->name : &reader->link, content, err);
}

/* Takes from the header what no extension has given. */
static bool complete_names(TarReader *reader, const TarHeader *header, Error *err)
{
    Buffer *name = &reader->name, *link = &reader->link;
    Bytes prefix = tar_header_prefix(header);
    if (name->size == 0 &&
        !(buffer_append_bytes(name, prefix, err) &&
          buffer_append(name, "/", prefix.size > 0, err) &&
          buffer_append_bytes(name, tar_text(header->name, sizeof header->name), err)))
        return false;
    if (link->size == 0 &&
        !set_text(link, (Bytes){(const uint8_t *)header->link, sizeof header->link}, err))
        return false;
    if (max_size(name->size, link->size) > TAR_MAX_NAME)
        return is_damaged(reader, "a member's name is over the limit of 64K", err);
    return buffer_append(name, "", 1, err) && buffer_append(link, "", 1, err);
}

static bool take_sparse_map(TarReader *reader, Headers *headers, const TarHeader *header,
                            Error *err)
{
    for (bool goes_on = ((const uint8_t *)header)[MAP_GOES_ON_IN_HEADER]; goes_on;) {
        const uint8_t *block = take(reader, headers, TAR_BLOCK, err);
        if (!block)
            return false;
        goes_on = block[MAP_GOES_ON_IN_BLOCK];
    }
    return true;
}

/* `header` is the member's own, and gave `size`. */
static bool describe(TarReader *reader, Headers *headers, const TarHeader *header, uint64_t size,
                     TarMember *member, Error *err)
{
    char type = header->type;
    if (!complete_names(reader, header, err) ||
        (type == TAR_SPARSE_FILE && !take_sparse_map(reader, headers, header, err)))
        return false;
    if (type == '\0' || type == TAR_FILE || type == TAR_CONTIGUOUS_FILE)
        type = headers->is_sparse ? TAR_SPARSE_FILE : TAR_FILE;
    if (headers->has_size)
        size = headers->size;
    *member =
        (TarMember){.type = type,
                    .name = (const char *)reader->name.data,
                    .link = (const char *)reader->link.data,
                    .headers = {view(reader, reader->next, headers->length, err), headers->length},
                    .at = reader->next + headers->length,
                    .size = type >= TAR_HARD_LINK && type <= TAR_FIFO ? 0 : size};
    uint64_t left = bytes_from(reader, member->at);
    if (tar_padded(member->size) > left)
        return error_set(err, ERR_INPUT,
                         "the archive is cut short: only %" PRIu64 " bytes follow a member that "
                         "claims %" PRIu64 ", %s",
                         left, member->size, member->name);
    reader->next = member->at + tar_padded(member->size);
    return member->headers.data != NULL;
}

/* Most readers stop at the first empty block, so they would lose what follows it in silence. */
static bool read_end(TarReader *reader, Error *err)
{
    for (uint64_t at = reader->next; bytes_from(reader, at) > 0;) {
        size_t size = min_size(bytes_from(reader, at), ZEROS_AT_ONCE);
        Bytes rest = {view(reader, at, size, err), size};
        if (!rest.data)
            return false;
        if (!bytes_are_zero(rest))
            return is_damaged(reader, "more follows its end, as if two had been joined by cat",
                              err);
        at += size;
    }
    reader->has_ended = true;
    return true;
}

bool tar_next(TarReader *reader, TarMember *member, Error *err)
{
    if (reader->input->size < TAR_BLOCK)
        return refuse_start(reader, err);
    Headers headers = {0};
    reader->name.size = reader->link.size = 0;
    for (;;) {
        const uint8_t *block = take(reader, &headers, TAR_BLOCK, err);
        if (!block)
            return false;
        bool is_first = headers.length == TAR_BLOCK;
        if (is_first && bytes_are_zero((Bytes){block, TAR_BLOCK}))
            return read_end(reader, err);
        const TarHeader *header = (const TarHeader *)block;
        uint64_t size;
        if (!tar_header_check(header, &size))
            return is_first && reader->next == 0
                       ? refuse_start(reader, err)
                       : is_damaged(reader, "a header has a wrong checksum or size", err);
        if (!tar_is_extension(header->type))
            return describe(reader, &headers, header, size, member, err);
        if (!read_extension(reader, &headers, header->type, size, err))
            return false;
    }
}

bool tar_copy(TarReader *reader, const TarMember *member, Buffer *to, Error *err)
{
    if (!buffer_append_bytes(to, member->headers, err))
        return false;
    size_t size = (size_t)tar_padded(member->size);
    const uint8_t *content = view(reader, member->at, size, err);
    return content && buffer_append(to, content, size, err);
}

bool tar_check_end(TarReader *reader, Error *err)
{
    size_t size = reader->input->size;
    if (size >= TAR_BLOCK && size % TAR_BLOCK == 0) {
        Bytes last = {view(reader, size - TAR_BLOCK, TAR_BLOCK, err), TAR_BLOCK};
        if (!last.data || bytes_are_zero(last))
            return last.data != NULL;
    }
    for (TarMember member; !reader->has_ended;)
        if (!tar_next(reader, &member, err))
            return false;
    reader->next = 0;
    reader->has_ended = false;
    return true;
}

void tar_reader_free(TarReader *reader)
{
    buffer_free(&reader->window);
    buffer_free(&reader->name);
    buffer_free(&reader->link);
}
