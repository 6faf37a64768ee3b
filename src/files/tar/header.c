#include "files/tar/header.h"

#include "core/bytes.h"
#include "core/text.h"

/* GNU tar sets this bit in a field that holds a big-endian number in place of octal digits. */
enum { BINARY_MARK = 0x80 };

static bool add_digit(uint64_t *number, unsigned base, unsigned digit)
{
    if (*number > ((uint64_t)INT64_MAX - digit) / base)
        return false;
    *number = *number * base + digit;
    return true;
}

static bool read_field(const char *field, size_t size, uint64_t *number)
{
    const char *end = field + size;
    *number = 0;
    if ((uint8_t)*field == BINARY_MARK) {
        while (++field < end)
            if (!add_digit(number, 256, (uint8_t)*field))
                return false;
        return true;
    }
    while (field < end && *field == ' ')
        field++;
    for (; field < end && *field >= '0' && *field <= '7'; field++)
        *number = *number * 8 + (unsigned)(*field - '0');
    return field == end || *field == ' ' || *field == '\0';
}

/* Fills all but the last byte with digits. */
static void write_octal(char *field, size_t size, uint64_t number)
{
    field[--size] = '\0';
    for (; size > 0; number /= 8)
        field[--size] = (char)('0' + number % 8);
}

/* The sum of the bytes, with the checksum's own counted as spaces. */
static uint32_t checksum_of(const TarHeader *header)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += ((const uint8_t *)header)[i];
    for (size_t i = 0; i < sizeof header->checksum; i++)
        sum = sum + ' ' - (uint8_t)header->checksum[i];
    return sum;
}

bool tar_header_check(const TarHeader *header, uint64_t *size)
{
    uint64_t checksum;
    return read_field(header->checksum, sizeof header->checksum, &checksum) &&
           checksum == checksum_of(header) && read_field(header->size, sizeof header->size, size);
}

Bytes tar_text(const void *field, size_t size)
{
    return (Bytes){field, size ? strnlen(field, size) : 0};
}

Bytes tar_header_prefix(const TarHeader *header)
{
    bool is_posix = memcmp(header->magic, "ustar", sizeof header->magic) == 0;
    return tar_text(header->prefix, is_posix ? sizeof header->prefix : 0);
}

void tar_header_seal(TarHeader *header, uint64_t size)
{
    enum { OCTAL_BITS = 3 * (sizeof header->size - 1) };
    if (size >> OCTAL_BITS == 0) {
        write_octal(header->size, sizeof header->size, size);
    } else {
        for (size_t i = sizeof header->size; i-- > 0; size >>= 8)
            header->size[i] = (char)size;
        header->size[0] = (char)BINARY_MARK;
    }
    write_octal(header->checksum, sizeof header->checksum - 1, checksum_of(header));
    header->checksum[sizeof header->checksum - 1] = ' ';
}

bool pax_number(Bytes text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit((char)text.data[i]) || !add_digit(number, 10, text.data[i] - '0'))
            return false;
    return text.size > 0;
}

bool pax_next(Bytes *rest, PaxRecord *record)
{
    const uint8_t *start = rest->data, *space = bytes_find(*rest, LITERAL(" "));
    uint64_t length;
    if (!space || !pax_number((Bytes){start, (size_t)(space - start)}, &length) ||
        length > rest->size || start + length <= space + 1 || start[length - 1] != '\n')
        return false;
    const uint8_t *key = space + 1, *end = start + length - 1;
    const uint8_t *equals = memchr(key, '=', (size_t)(end - key));
    if (!equals)
        return false;
    *record = (PaxRecord){.whole = {start, (size_t)length},
                          .key = {key, (size_t)(equals - key)},
                          .value = {equals + 1, (size_t)(end - equals - 1)}};
    *rest = bytes_after(*rest, (size_t)length);
    return true;
}
