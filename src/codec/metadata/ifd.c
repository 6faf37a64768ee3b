#include "codec/metadata/ifd.h"

static bool holds(const IfdFile *file, uint64_t at, uint64_t size)
{
    return at >= IFD_HEADER_SIZE && size_add(at, size) <= file->bytes.size;
}

/* Of an offset, of an entry's count, and of the room for a value in an entry. */
static size_t word_size(const IfdFile *file)
{
    return file->is_big_tiff ? sizeof(uint64_t) : sizeof(uint32_t);
}

static size_t count_size(const IfdFile *file)
{
    return file->is_big_tiff ? sizeof(uint64_t) : IFD_COUNT_SIZE;
}

static size_t entry_size(const IfdFile *file)
{
    return IFD_COUNT_AT + 2 * word_size(file);
}

static size_t entry_offset(const IfdFile *file, size_t directory, size_t index)
{
    return directory + count_size(file) + index * entry_size(file);
}

static uint64_t load(const IfdFile *file, size_t at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | file->bytes.data[at + (file->big_endian ? i : size - 1 - i)];
    return value;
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
    *file = (IfdFile){.bytes = bytes, .big_endian = bytes_start_with(bytes, LITERAL("MM"))};
    return ifd_has_header(bytes) ? ifd_load(file, 4, 4) : 0;
}

size_t ifd_open_tiff(Bytes bytes, IfdFile *file)
{
    enum { VERSION_AT = 2, BIG_TIFF = 43 };
    size_t directory = ifd_open(bytes, file);
    file->is_big_tiff =
        holds(file, IFD_HEADER_SIZE, sizeof(uint64_t)) && load(file, VERSION_AT, 2) == BIG_TIFF;
    return file->is_big_tiff ? load(file, IFD_HEADER_SIZE, sizeof(uint64_t)) : directory;
}

uint32_t ifd_load(const IfdFile *file, size_t at, int size)
{
    return (uint32_t)load(file, at, (size_t)size);
}

void ifd_store(uint8_t *at, size_t size, size_t value, bool big_endian)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        at[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

bool ifd_exists(const IfdFile *file, size_t directory)
{
    return holds(file, directory, count_size(file));
}

size_t ifd_entry_count(const IfdFile *file, size_t directory)
{
    if (!ifd_exists(file, directory))
        return 0;
    size_t room = (file->bytes.size - directory - count_size(file)) / entry_size(file);
    return min_size(load(file, directory, count_size(file)), room);
}

IfdSpan ifd_span(const IfdFile *file, size_t directory)
{
    size_t count = ifd_entry_count(file, directory);
    IfdSpan span = {directory, entry_offset(file, 0, count) + word_size(file)};
    bool is_whole =
        holds(file, span.at, span.size) && count == load(file, directory, count_size(file));
    return is_whole ? span : (IfdSpan){0};
}

size_t ifd_next(const IfdFile *file, IfdSpan directory)
{
    return load(file, directory.at + directory.size - word_size(file), word_size(file));
}

IfdEntry ifd_entry(const IfdFile *file, size_t directory, size_t index)
{
    size_t at = entry_offset(file, directory, index), word = word_size(file);
    IfdEntry entry = {
        .tag = ifd_load(file, at, 2), .type = ifd_load(file, at + IFD_TYPE_AT, 2), .at = at};
    size_t size = size_mul(ifd_type_size(entry.type), load(file, at + IFD_COUNT_AT, word));
    size_t value_at = at + IFD_COUNT_AT + word;
    if (size > word)
        value_at = load(file, value_at, word);
    if (holds(file, value_at, size))
        entry.value = (IfdSpan){value_at, size};
    return entry;
}

IfdEntry ifd_find(const IfdFile *file, size_t directory, unsigned tag)
{
    size_t count = ifd_entry_count(file, directory);
    for (size_t i = 0; i < count; i++)
        if (ifd_load(file, entry_offset(file, directory, i), 2) == tag)
            return ifd_entry(file, directory, i);
    return (IfdEntry){0};
}

size_t ifd_target(const IfdFile *file, IfdEntry entry)
{
    size_t word = word_size(file), size = entry.type >= IFD_LONG8 ? word : sizeof(uint32_t);
    return entry.at ? load(file, entry.at + IFD_COUNT_AT + word, size) : 0;
}

/* BigTIFF's types cannot be copied to EXIF, so ifd_entry leaves their values empty. */
static IfdSpan wide_value(const IfdFile *file, IfdEntry entry)
{
    size_t word = word_size(file), at = entry.at + IFD_COUNT_AT + word;
    size_t size = size_mul(sizeof(uint64_t), load(file, entry.at + IFD_COUNT_AT, word));
    if (size > word)
        at = load(file, at, word);
    return holds(file, at, size) ? (IfdSpan){at, size} : (IfdSpan){0};
}

IfdOffsets ifd_offsets(const IfdFile *file, IfdEntry entry)
{
    bool is_wide = entry.type == IFD_LONG8 || entry.type == IFD_POINTER8;
    size_t width = is_wide ? sizeof(uint64_t) : ifd_type_size(entry.type);
    IfdSpan value = is_wide ? wide_value(file, entry) : entry.value;
    return (IfdOffsets){value.at, width, width ? value.size / width : 0};
}

size_t ifd_offset(const IfdFile *file, IfdOffsets list, size_t index)
{
    return index < list.count ? load(file, list.at + index * list.width, list.width) : 0;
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
