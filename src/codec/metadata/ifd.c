#include "codec/metadata/ifd.h"

static bool holds(const IfdFile *file, uint64_t at, uint64_t size)
{
    return at >= IFD_HEADER_SIZE && at + size <= file->bytes.size;
}

size_t ifd_type_size(unsigned type)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    enum { TYPE_UTF8 = 129 };
    return type < COUNT(sizes) ? sizes[type] : type == TYPE_UTF8;
}

bool ifd_has_header(Bytes bytes)
{
    return bytes.size >= IFD_HEADER_SIZE &&
           (bytes_start_with(bytes, LITERAL("MM\0*")) || bytes_start_with(bytes, LITERAL("II*\0")));
}

size_t ifd_open(Bytes bytes, IfdFile *file)
{
    *file = (IfdFile){bytes, bytes_start_with(bytes, LITERAL("MM"))};
    return ifd_has_header(bytes) ? ifd_load(file, 4, 4) : 0;
}

uint32_t ifd_load(const IfdFile *file, size_t at, int size)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | file->bytes.data[at + (size_t)(file->big_endian ? i : size - 1 - i)];
    return value;
}

void ifd_store(uint8_t *at, size_t size, size_t value, bool big_endian)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        at[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

bool ifd_exists(const IfdFile *file, size_t directory)
{
    return holds(file, directory, IFD_COUNT_SIZE);
}

size_t ifd_entry_count(const IfdFile *file, size_t directory)
{
    if (!ifd_exists(file, directory))
        return 0;
    size_t room = (file->bytes.size - directory - IFD_COUNT_SIZE) / IFD_ENTRY_SIZE;
    return min_size(ifd_load(file, directory, IFD_COUNT_SIZE), room);
}

IfdEntry ifd_entry(const IfdFile *file, size_t directory, size_t index)
{
    size_t at = ifd_entry_offset(directory, index);
    IfdEntry entry = {
        .tag = ifd_load(file, at, 2), .type = ifd_load(file, at + IFD_TYPE_AT, 2), .at = at};
    uint64_t size = (uint64_t)ifd_type_size(entry.type) * ifd_load(file, at + IFD_COUNT_AT, 4);
    size_t value_at = size <= IFD_INLINE_SIZE ? at + IFD_VALUE_AT : ifd_target(file, entry);
    if (holds(file, value_at, size))
        entry.value = (IfdSpan){value_at, (size_t)size};
    return entry;
}

IfdEntry ifd_find(const IfdFile *file, size_t directory, unsigned tag)
{
    size_t count = ifd_entry_count(file, directory);
    for (size_t i = 0; i < count; i++)
        if (ifd_load(file, ifd_entry_offset(directory, i), 2) == tag)
            return ifd_entry(file, directory, i);
    return (IfdEntry){0};
}

size_t ifd_target(const IfdFile *file, IfdEntry entry)
{
    return entry.at ? ifd_load(file, entry.at + IFD_VALUE_AT, 4) : 0;
}

size_t ifd_number_count(IfdEntry entry)
{
    bool is_number =
        entry.type == IFD_SHORT || entry.type == IFD_LONG || entry.type == IFD_RATIONAL;
    return is_number ? entry.value.size / ifd_type_size(entry.type) : 0;
}

double ifd_number(const IfdFile *file, IfdEntry entry, size_t index)
{
    if (index >= ifd_number_count(entry))
        return 0;
    size_t at = entry.value.at + index * ifd_type_size(entry.type);
    if (entry.type != IFD_RATIONAL)
        return ifd_load(file, at, (int)ifd_type_size(entry.type));
    uint32_t denominator = ifd_load(file, at + 4, 4);
    return denominator ? (double)ifd_load(file, at, 4) / denominator : 0;
}
