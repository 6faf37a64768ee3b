#include "codec/metadata/exif_entry.h"

#include <math.h>

#include "codec/metadata/exif_tags.h"

static const EntryEdit keep = {.action = ENTRY_KEEP}, drop = {.action = ENTRY_DROP};

static bool is_one_fraction(IfdEntry entry)
{
    return entry.type == IFD_RATIONAL && entry.value.size == IFD_RATIONAL_SIZE;
}

static EntryEdit fraction(uint32_t numerator, uint32_t denominator)
{
    return (EntryEdit){ENTRY_REPLACE, IFD_RATIONAL, 1, {numerator, denominator}};
}

static EntryEdit integer(IfdEntry entry, int value)
{
    if (is_one_fraction(entry))
        return fraction((uint32_t)value, 1);
    unsigned type = value <= UINT16_MAX ? IFD_SHORT : IFD_LONG;
    return (EntryEdit){ENTRY_REPLACE, type, 1, {(uint32_t)value}};
}

/* One of a pair of resolutions, whose tags are neighbours. They trade places with the axes. */
static EntryEdit resolution(const EntryList *directory, IfdEntry entry, unsigned x_tag,
                            const Mapping *mapping, double scale)
{
    enum { DENOMINATOR = 1000 };
    const IfdFile *file = directory->file;
    IfdEntry from = entry;
    if (mapping_swaps_axes(mapping))
        from = ifd_find(file, directory->at, entry.tag == x_tag ? x_tag + 1 : x_tag);
    if (!ifd_number_count(from))
        from = entry;
    if (scale == 1 && is_one_fraction(entry) && is_one_fraction(from))
        return fraction(ifd_load(file, from.value.at, 4), ifd_load(file, from.value.at + 4, 4));
    double value = ifd_number(file, from, 0) * scale;
    if (value == ifd_number(file, entry, 0))
        return keep;
    uint32_t denominator = value < (double)UINT32_MAX / DENOMINATOR ? DENOMINATOR : 1;
    return fraction((uint32_t)fmin(round(value * denominator), UINT32_MAX), denominator);
}

/* The centre of the subject, and then perhaps a diameter, or a width and a height. */
static EntryEdit subject(const IfdFile *file, IfdEntry entry, const MetadataEdits *edits)
{
    enum { POINT = 2, RECTANGLE = 4, CIRCLE = 3 };
    size_t count = ifd_number_count(entry);
    if (count < POINT || count > RECTANGLE || transform_is_identity(edits->stored.map))
        return keep;
    /* The middle of a lone pixel stays within that pixel when the picture is mirrored. */
    double middle = count == POINT ? 0.5 : 0;
    Box box =
        box_around(ifd_number(file, entry, 0) + middle, ifd_number(file, entry, 1) + middle,
                   ifd_number(file, entry, 2), ifd_number(file, entry, count == CIRCLE ? 2 : 3));
    if (!mapping_move_box(&edits->stored, &box)) {
        warnings_add(edits->omissions->warnings,
                     "the EXIF's subject area was left out: it lies outside the picture");
        return drop;
    }
    double moved[] = {box.x + box.width / 2 - middle, box.y + box.height / 2 - middle,
                      count == CIRCLE ? fmin(box.width, box.height) : box.width, box.height};
    EntryEdit edit = {ENTRY_REPLACE, IFD_SHORT, (unsigned)count, {0}};
    for (size_t i = 0; i < count; i++)
        edit.numbers[i] = (uint32_t)fmin(fmax(round(moved[i]), 0), UINT16_MAX);
    return edit;
}

static EntryEdit edit_geometry(const EntryList *directory, IfdEntry entry,
                               const MetadataEdits *edits)
{
    const Mapping *mapping = &edits->stored;
    switch (entry.tag) {
    case EXIF_WIDTH:
    case EXIF_PIXEL_WIDTH:
        return integer(entry, mapping->to.width);
    case EXIF_HEIGHT:
    case EXIF_PIXEL_HEIGHT:
        return integer(entry, mapping->to.height);
    case EXIF_ORIENTATION:
        return edits->upright ? integer(entry, 1) : keep;
    case EXIF_X_RESOLUTION:
    case EXIF_Y_RESOLUTION:
        return edits->density ? integer(entry, edits->density)
                              : resolution(directory, entry, EXIF_X_RESOLUTION, mapping, 1);
    case EXIF_RESOLUTION_UNIT:
        return edits->density ? integer(entry, EXIF_UNIT_INCH) : keep;
    /* With the picture's size, these give the part of the sensor that it shows. */
    case EXIF_FOCAL_PLANE_X_RESOLUTION:
    case EXIF_FOCAL_PLANE_Y_RESOLUTION:
        return resolution(directory, entry, EXIF_FOCAL_PLANE_X_RESOLUTION, mapping,
                          mapping_scale(mapping, entry.tag == EXIF_FOCAL_PLANE_Y_RESOLUTION));
    case EXIF_SUBJECT_AREA:
    case EXIF_SUBJECT_LOCATION:
        return subject(directory->file, entry, edits);
    default:
        return keep;
    }
}

static bool says_adobe_rgb(const EntryList *directory, IfdEntry entry)
{
    Bytes value = {directory->file->bytes.data + entry.value.at, entry.value.size};
    return directory->tag == EXIF_INTEROP_DIRECTORY && entry.tag == EXIF_INTEROP_INDEX &&
           bytes_start_with(value, LITERAL("R03"));
}

static bool describes_colours(unsigned tag)
{
    return tag == EXIF_GAMMA || tag == EXIF_WHITE_POINT || tag == EXIF_PRIMARY_CHROMATICITIES ||
           tag == EXIF_TRANSFER_FUNCTION;
}

/* Stale pictures, and second copies of metadata that would escape the edits. */
static bool is_left_out(unsigned tag)
{
    return tag == EXIF_STRIP_OFFSETS || tag == EXIF_STRIP_SIZES || tag == EXIF_SUB_PICTURES ||
           tag == EXIF_THUMBNAIL_OFFSET || tag == EXIF_THUMBNAIL_SIZE || tag == EXIF_XMP ||
           tag == EXIF_PHOTOSHOP || tag == EXIF_PROFILE;
}

static bool is_wanted(const EntryList *directory, unsigned tag, unsigned parts)
{
    if (tag == EXIF_GPS_DIRECTORY || directory->tag == EXIF_GPS_DIRECTORY)
        return parts & KEEP_GPS;
    return parts & KEEP_EXIF;
}

static bool leads_to_directory(IfdEntry entry)
{
    return entry.tag == EXIF_GPS_DIRECTORY || entry.tag == EXIF_PHOTO_DIRECTORY ||
           entry.tag == EXIF_INTEROP_DIRECTORY || entry.type == IFD_POINTER;
}

EntryEdit exif_edit_entry(const EntryList *directory, IfdEntry entry, const MetadataEdits *edits)
{
    if (!is_wanted(directory, entry.tag, edits->keep) || is_left_out(entry.tag))
        return drop;
    if (leads_to_directory(entry))
        return (EntryEdit){.action = ENTRY_FOLLOW};
    if (!entry.value.at) {
        if (edits->in_place)
            warnings_add(edits->omissions->warnings, "unreadable EXIF entries were left out");
        return drop;
    }
    if (edits->is_srgb && entry.tag == EXIF_COLOUR_SPACE)
        return integer(entry, EXIF_SRGB);
    if (edits->is_srgb && says_adobe_rgb(directory, entry))
        return (EntryEdit){ENTRY_REPLACE, IFD_ASCII, 4, {'R', '9', '8', 0}};
    if (edits->is_srgb && describes_colours(entry.tag))
        return drop;
    return edit_geometry(directory, entry, edits);
}

static bool is_sound_directory(const IfdFile *file, size_t directory, IfdSpan note)
{
    size_t count = ifd_entry_count(file, directory);
    if (count == 0 || ifd_entry_offset(directory, count) > note.at + note.size)
        return false;
    for (size_t i = 0; i < count; i++)
        if (ifd_entry(file, directory, i).type > IFD_POINTER)
            return false;
    return true;
}

size_t exif_maker_directory(const IfdFile *file, IfdSpan note)
{
    /* Canon's and Minolta's notes have no heading. */
    const struct {
        Bytes heading;
        size_t size;
    } makers[] = {{LITERAL("QVC\0"), 6},    {LITERAL("AOC\0"), 6},   {LITERAL("OLYMP\0"), 8},
                  {LITERAL("EPSON\0"), 8},  {LITERAL("SANYO\0"), 8}, {LITERAL("Nikon\0\1"), 8},
                  {LITERAL("SIGMA\0"), 10}, {LITERAL("SONY "), 12},  {LITERAL("Panasonic\0"), 12}};
    Bytes bytes = {file->bytes.data + note.at, note.size};
    size_t directory = note.at;
    for (size_t i = 0; i < COUNT(makers); i++)
        if (bytes_start_with(bytes, makers[i].heading))
            directory += makers[i].size;
    return is_sound_directory(file, directory, note) ? directory : 0;
}
