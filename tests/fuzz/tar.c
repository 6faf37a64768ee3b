/* Any bytes are read as an archive, and cut into stretches. Every member lies inside them, and its
 * headers, once rewritten for another name and size, are read back as just those. */
#include <string.h>

#include "files/tar/rewrite.h"
#include "require.h"
#include "sched/archive/names.h"
#include "sched/archive/scan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Input input_of(const uint8_t *data, size_t size)
{
    return (Input){.size = size, .streamed = {(uint8_t *)data, size, size}};
}

static void check_rewriting(const TarMember *member)
{
    Buffer name = {0}, archive = {0};
    Error err;
    require(name_append_new(member->name, &format_png, &name, &err) &&
            tar_rewrite(member->headers, (const char *)name.data, NULL, &archive, &err));
    size_t header_bytes = archive.size;
    tar_header_seal((TarHeader *)(archive.data + header_bytes - TAR_BLOCK), 3);
    require(buffer_append(&archive, "new", 3, &err) && tar_pad(&archive, &err));

    Input input = input_of(archive.data, archive.size);
    TarReader reader = {.input = &input};
    TarMember again;
    require(tar_next(&reader, &again, &err));
    require(again.type == TAR_FILE && again.at == header_bytes && again.size == 3);
    require(strcmp(again.name, (const char *)name.data) == 0);
    require(strcmp(again.link, member->link) == 0);
    tar_reader_free(&reader);
    buffer_free(&archive);
    buffer_free(&name);
}

/* SIZE_MAX if the archive is refused. */
static size_t count_members(const Input *input)
{
    TarReader reader = {.input = input};
    size_t count = 0;
    Error err;
    for (TarMember member; tar_next(&reader, &member, &err) && !reader.has_ended; count++) {
        require(member.headers.size <= member.at && member.at <= input->size &&
                member.size <= input->size - member.at);
        if (member.type == TAR_FILE)
            check_rewriting(&member);
    }
    tar_reader_free(&reader);
    return reader.has_ended ? count : SIZE_MAX;
}

static size_t count_scanned_members(const Input *input)
{
    Scan scan = {.reader.input = input, .format = &format_png};
    Stretch *stretch = calloc(1, sizeof *stretch);
    require(stretch != NULL);
    size_t count = 0;
    Error err;
    bool ok = scan_start(&scan, &err);
    for (; ok && !scan.reader.has_ended; count += stretch_member_count(stretch)) {
        stretch_reset(stretch, NULL);
        ok = scan_stretch(&scan, (StretchLimits){2, SIZE_MAX, SIZE_MAX}, stretch, &err);
    }
    stretch_destroy(stretch);
    scan_free(&scan);
    return ok ? count : SIZE_MAX;
}

static void check_archive(const uint8_t *data, size_t size)
{
    Input input = input_of(data, size);
    require(count_members(&input) == count_scanned_members(&input));
}

/* Hardly any change to a header would get past its checksum. */
static void mend_checksum(TarHeader *header)
{
    memset(header->checksum, ' ', sizeof header->checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += ((const uint8_t *)header)[i];
    for (int i = 6; i-- > 0; sum /= 8)
        header->checksum[i] = (char)('0' + sum % 8);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_archive(data, size);
    uint8_t *mended = malloc(size + 1);
    require(mended != NULL);
    memcpy(mended, data, size);
    for (size_t at = 0; at + TAR_BLOCK <= size; at += TAR_BLOCK)
        if (((TarHeader *)(mended + at))->magic[0] == 'u')
            mend_checksum((TarHeader *)(mended + at));
    check_archive(mended, size);
    free(mended);
    return 0;
}
