#include "codec/metadata/ifd_writer.h"

static void insert(IfdFields *fields, IfdField field)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (fields->list[i].tag == field.tag) {
            fields->list[i] = field;
            return;
        }
    }
    if (fields->count == MAX_IFD_FIELDS)
        return;
    size_t at = fields->count++;
    for (; at > 0 && fields->list[at - 1].tag > field.tag; at--)
        fields->list[at] = fields->list[at - 1];
    fields->list[at] = field;
}

void ifd_add(IfdFields *fields, unsigned tag, unsigned type, Bytes value)
{
    insert(fields, (IfdField){.tag = tag, .type = type, .value = value});
}

void ifd_add_directory(IfdFields *fields, unsigned tag, const IfdFields *directory)
{
    if (directory->count)
        insert(fields, (IfdField){.tag = tag, .type = IFD_LONG, .directory = directory});
}

/* Offsets have to be even, so an odd size gets one more. */
static bool append_padded(Buffer *out, Bytes bytes, Error *err)
{
    return buffer_append_bytes(out, bytes, err) && buffer_append(out, "", bytes.size % 2, err);
}

static bool append_directory(const IfdFields *fields, bool big_endian, Buffer *out, Error *err)
{
    static const uint8_t zeros[IFD_COUNT_SIZE + MAX_IFD_FIELDS * IFD_ENTRY_SIZE + IFD_LINK_SIZE];
    size_t directory = out->size;
    if (!buffer_append(out, zeros, ifd_entry_offset(0, fields->count) + IFD_LINK_SIZE, err))
        return false;
    ifd_store(out->data + directory, IFD_COUNT_SIZE, fields->count, big_endian);
    for (size_t i = 0; i < fields->count; i++) {
        const IfdField *field = &fields->list[i];
        uint8_t *entry = out->data + ifd_entry_offset(directory, i);
        size_t count = field->directory ? 1 : field->value.size / ifd_type_size(field->type);
        ifd_store(entry, 2, field->tag, big_endian);
        ifd_store(entry + IFD_TYPE_AT, 2, field->type, big_endian);
        ifd_store(entry + IFD_COUNT_AT, 4, count, big_endian);
        if (field->value.size > IFD_INLINE_SIZE) {
            ifd_store(entry + IFD_VALUE_AT, 4, out->size, big_endian);
            if (!append_padded(out, field->value, err))
                return false;
        } else if (field->value.size) {
            memcpy(entry + IFD_VALUE_AT, field->value.data, field->value.size);
        }
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the caller's fields are a few levels deep */
bool ifd_append(const IfdFields *fields, bool big_endian, Buffer *out, Error *err)
{
    size_t directory = out->size;
    if (!append_directory(fields, big_endian, out, err))
        return false;
    for (size_t i = 0; i < fields->count; i++) {
        if (!fields->list[i].directory)
            continue;
        uint8_t *entry = out->data + ifd_entry_offset(directory, i);
        ifd_store(entry + IFD_VALUE_AT, 4, out->size, big_endian);
        if (!ifd_append(fields->list[i].directory, big_endian, out, err))
            return false;
    }
    return true;
}

bool ifd_write(const IfdFields *fields, bool big_endian, Buffer *out, Error *err)
{
    return buffer_append_bytes(out, ifd_header(big_endian), err) &&
           ifd_append(fields, big_endian, out, err);
}
