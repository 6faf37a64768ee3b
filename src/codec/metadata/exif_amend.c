/* A new main directory goes at the end, so that all else keeps its offset. */
#include "codec/metadata/exif_amend.h"

#include "codec/metadata/exif_tags.h"
#include "codec/metadata/ifd.h"

typedef struct {
    unsigned tag;
    unsigned type; /* IFD_SHORT, or IFD_RATIONAL for a whole number */
    uint32_t number;
} Field;

/* A fraction goes to `*values`, which moves on. */
static void write_field(Buffer *exif, size_t at, Field field, size_t *values, bool big_endian)
{
    uint8_t *entry = exif->data + at;
    ifd_store(entry, 2, field.tag, big_endian);
    ifd_store(entry + IFD_TYPE_AT, 2, field.type, big_endian);
    ifd_store(entry + IFD_COUNT_AT, 4, 1, big_endian);
    if (field.type == IFD_SHORT) {
        ifd_store(entry + IFD_VALUE_AT, 2, field.number, big_endian);
        return;
    }
    ifd_store(entry + IFD_VALUE_AT, 4, *values, big_endian);
    ifd_store(exif->data + *values, 4, field.number, big_endian);
    ifd_store(exif->data + *values + 4, 4, 1, big_endian);
    *values += IFD_RATIONAL_SIZE;
}

static bool is_among(unsigned tag, const Field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].tag == tag)
            return true;
    return false;
}

/* `fields` are in the order of their tags, and replace any old entries with those. */
static bool set_fields(Buffer *exif, const Field *fields, size_t count, Error *err)
{
    if (!exif->size && !buffer_append_bytes(exif, LITERAL("MM\0*\0\0\0\0"), err))
        return false;
    IfdFile file;
    size_t old = ifd_open(buffer_bytes(exif), &file);
    size_t old_count = old ? min_size(ifd_entry_count(&file, old), UINT16_MAX - count) : 0;
    size_t directory = round_up(exif->size, 2);
    size_t values = ifd_entry_offset(directory, old_count + count) + IFD_LINK_SIZE;
    size_t room = values + count * IFD_RATIONAL_SIZE;
    if (!buffer_reserve(exif, room, err))
        return false;
    memset(exif->data + exif->size, 0, room - exif->size);
    file.bytes = buffer_bytes(exif);

    size_t written = 0;
    for (size_t next_old = 0, next = 0; next_old < old_count || next < count;) {
        IfdEntry entry = next_old < old_count ? ifd_entry(&file, old, next_old) : (IfdEntry){0};
        size_t at = ifd_entry_offset(directory, written);
        if (next < count && (next_old == old_count || fields[next].tag <= entry.tag)) {
            write_field(exif, at, fields[next++], &values, file.big_endian);
            written++;
            continue;
        }
        next_old++;
        if (!is_among(entry.tag, fields, count)) {
            memcpy(exif->data + at, exif->data + entry.at, IFD_ENTRY_SIZE);
            written++;
        }
    }
    ifd_store(exif->data + directory, IFD_COUNT_SIZE, written, file.big_endian);
    ifd_store(exif->data + IFD_HEADER_SIZE - IFD_LINK_SIZE, IFD_LINK_SIZE, directory,
              file.big_endian);
    exif->size = values;
    return true;
}

bool exif_set_density(Buffer *exif, Density density, Error *err)
{
    enum { NO_UNIT = 1 };
    if (density.unit == DENSITY_PER_METRE)
        density = density_in_unit(density, DENSITY_PER_INCH);
    uint32_t unit = density.unit == DENSITY_PER_INCH ? EXIF_UNIT_INCH : EXIF_UNIT_CENTIMETRE;
    const Field fields[] = {
        {EXIF_X_RESOLUTION, IFD_RATIONAL, density.x},
        {EXIF_Y_RESOLUTION, IFD_RATIONAL, density.y},
        {EXIF_RESOLUTION_UNIT, IFD_SHORT, density.unit == DENSITY_ASPECT ? NO_UNIT : unit},
    };
    return set_fields(exif, fields, COUNT(fields), err);
}

bool exif_set_orientation(Buffer *exif, int orientation, Error *err)
{
    return set_fields(exif, &(Field){EXIF_ORIENTATION, IFD_SHORT, (uint32_t)orientation}, 1, err);
}
