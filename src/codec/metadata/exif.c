#include "codec/metadata/exif.h"

#include <math.h>

#include "codec/metadata/ifd.h"

static IfdEntry find_tag(Bytes exif, ExifDirectory where, unsigned tag, IfdFile *file)
{
    size_t directory = ifd_open(exif, file);
    if (where != EXIF_IN_MAIN)
        directory = ifd_target(file, ifd_find(file, directory, EXIF_PHOTO_DIRECTORY));
    if (where == EXIF_IN_INTEROP)
        directory = ifd_target(file, ifd_find(file, directory, EXIF_INTEROP_DIRECTORY));
    return ifd_find(file, directory, tag);
}

Bytes exif_value(Bytes exif, ExifDirectory where, unsigned tag)
{
    IfdFile file;
    IfdSpan value = find_tag(exif, where, tag, &file).value;
    return value.size ? (Bytes){exif.data + value.at, value.size} : (Bytes){0};
}

double exif_number(Bytes exif, ExifDirectory where, unsigned tag, size_t index)
{
    IfdFile file;
    IfdEntry entry = find_tag(exif, where, tag, &file);
    return ifd_number(&file, entry, index);
}

static uint32_t whole_number(Bytes exif, unsigned tag)
{
    return (uint32_t)round(exif_number(exif, EXIF_IN_MAIN, tag, 0));
}

Bytes exif_without_label(Bytes exif)
{
    return bytes_start_with(exif, EXIF_LABEL) ? bytes_after(exif, EXIF_LABEL.size) : exif;
}

int exif_orientation(Bytes exif)
{
    uint32_t orientation = whole_number(exif, EXIF_ORIENTATION);
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}

Density exif_density(Bytes exif)
{
    uint32_t x = whole_number(exif, EXIF_X_RESOLUTION), y = whole_number(exif, EXIF_Y_RESOLUTION);
    uint32_t unit = whole_number(exif, EXIF_RESOLUTION_UNIT);
    if (!x || !y || x > INT32_MAX || y > INT32_MAX)
        return (Density){0};
    if (unit == EXIF_UNIT_CENTIMETRE)
        return (Density){DENSITY_PER_CENTIMETRE, x, y};
    return unit == EXIF_UNIT_INCH || unit == 0 ? (Density){DENSITY_PER_INCH, x, y} : (Density){0};
}
