#include "codec/tiff/tags.h"

#include <tiff.h>

#include "codec/metadata/exif_entry.h"
#include "codec/metadata/exif_tags.h"

/* As many as a writer adds of its own. */
enum { ROOM_FOR_CODING = 32 };

static bool is_geographic(unsigned tag)
{
    enum { PIXEL_SCALE = 33550, TIE_POINTS = 33922, TRANSFORMATION = 34264 };
    enum {
        INTERGRAPH_MATRIX = 33920,
        FIRST_KEYS = 34735,
        LAST_KEYS = 34737,
        RATIONAL_POLYNOMIALS = 50844
    };
    return tag == PIXEL_SCALE || tag == TIE_POINTS || tag == TRANSFORMATION ||
           tag == INTERGRAPH_MATRIX || (tag >= FIRST_KEYS && tag <= LAST_KEYS) ||
           tag == RATIONAL_POLYNOMIALS;
}

/* Microscopes' tags hold offsets of further measurements or planes, which would be left behind.
 * The others depend on the old samples or the old frame. */
static bool cannot_move(unsigned tag)
{
    enum { OLYMPUS_SIS = 33560, FIRST_METAMORPH = 33628, LAST_METAMORPH = 33631 };
    enum { FLUOVIEW = 34361, ZEISS_LSM = 34412 };
    return tag == OLYMPUS_SIS || (tag >= FIRST_METAMORPH && tag <= LAST_METAMORPH) ||
           tag == FLUOVIEW || tag == ZEISS_LSM || tag == TIFFTAG_GRAYRESPONSECURVE ||
           tag == TIFFTAG_CLIPPATH;
}

/* TIFF's own tags end with XMP's. A few of them are descriptive, and most of the later ones. */
static bool is_descriptive(unsigned tag)
{
    switch (tag) {
    case TIFFTAG_DOCUMENTNAME:
    case TIFFTAG_IMAGEDESCRIPTION:
    case TIFFTAG_MAKE:
    case TIFFTAG_MODEL:
    case TIFFTAG_ORIENTATION:
    case TIFFTAG_XRESOLUTION:
    case TIFFTAG_YRESOLUTION:
    case TIFFTAG_RESOLUTIONUNIT:
    case TIFFTAG_PAGENAME:
    case TIFFTAG_XPOSITION:
    case TIFFTAG_YPOSITION:
    case TIFFTAG_PAGENUMBER:
    case TIFFTAG_TARGETPRINTER:
    case TIFFTAG_SOFTWARE:
    case TIFFTAG_DATETIME:
    case TIFFTAG_ARTIST:
    case TIFFTAG_HOSTCOMPUTER:
    case TIFFTAG_WHITEPOINT:
    case TIFFTAG_PRIMARYCHROMATICITIES:
        return true;
    case TIFFTAG_MATTEING:
    case TIFFTAG_DATATYPE:
    case TIFFTAG_IMAGEDEPTH:
    case TIFFTAG_TILEDEPTH:
    case TIFFTAG_LERC_PARAMETERS:
    case TIFFTAG_RICHTIFFIPTC:
    case TIFFTAG_PHOTOSHOP:
    case TIFFTAG_ICCPROFILE:
    case TAG_PHOTOSHOP_LAYERS:
        return false;
    default:
        return tag > TIFFTAG_XMLPACKET && !is_geographic(tag) && !cannot_move(tag);
    }
}

static bool leads_to_known_directory(unsigned tag)
{
    return tag == EXIF_PHOTO_DIRECTORY || tag == EXIF_GPS_DIRECTORY ||
           tag == EXIF_INTEROP_DIRECTORY;
}

static void gather(const IfdFile *file, size_t directory, IfdFields *fields, ExifFields *exif)
{
    exif->lacks_some |= directory && !ifd_exists(file, directory);
    for (size_t i = 0, count = ifd_entry_count(file, directory); i < count; i++) {
        IfdEntry entry = ifd_entry(file, directory, i);
        bool is_top = fields == &exif->top;
        exif->is_geo_tiff |= is_top && is_geographic(entry.tag);
        exif->lacks_some |= is_top && cannot_move(entry.tag);
        if (leads_to_known_directory(entry.tag) || (is_top && !is_descriptive(entry.tag)))
            continue;
        if (!entry.value.at || !ifd_type_size(entry.type) || entry.type == IFD_POINTER ||
            fields->count >= MAX_IFD_FIELDS - ROOM_FOR_CODING) {
            exif->lacks_some = true;
            continue;
        }
        ifd_add(fields, entry.tag, entry.type, ifd_value(file, entry));
        exif->size += IFD_ENTRY_SIZE + round_up(entry.value.size, 2);
    }
}

void exif_gather(const IfdFile *file, size_t directory, ExifFields *exif)
{
    *exif = (ExifFields){0};
    size_t photo = ifd_target(file, ifd_find(file, directory, EXIF_PHOTO_DIRECTORY));
    size_t position = ifd_target(file, ifd_find(file, directory, EXIF_GPS_DIRECTORY));
    size_t interop = ifd_target(file, ifd_find(file, photo, EXIF_INTEROP_DIRECTORY));
    gather(file, directory, &exif->top, exif);
    gather(file, photo, &exif->photo, exif);
    gather(file, position, &exif->position, exif);
    gather(file, interop, &exif->interop, exif);
    ifd_add_directory(&exif->photo, EXIF_INTEROP_DIRECTORY, &exif->interop);
    ifd_add_directory(&exif->top, EXIF_PHOTO_DIRECTORY, &exif->photo);
    ifd_add_directory(&exif->top, EXIF_GPS_DIRECTORY, &exif->position);
    exif->maker_note = ifd_find(file, photo, EXIF_MAKER_NOTE).value;
    if (exif->maker_note.size > IFD_INLINE_SIZE && !file->is_big_tiff)
        exif->maker_directory = exif_maker_directory(file, exif->maker_note);
}

/* Many makers' notes count their offsets from the start of the file, so these move with the note.
 */
static void mend_maker_note(const ExifFields *exif, const IfdFile *file, size_t top, uint8_t *bytes)
{
    size_t photo = ifd_target(file, ifd_find(file, top, EXIF_PHOTO_DIRECTORY));
    IfdSpan old = exif->maker_note, note = ifd_find(file, photo, EXIF_MAKER_NOTE).value;
    size_t directory = note.at + exif->maker_directory - old.at;
    if (note.size != old.size || exif_maker_directory(file, note) != directory)
        return;
    for (size_t i = 0, count = ifd_entry_count(file, directory); i < count; i++) {
        IfdEntry entry = ifd_entry(file, directory, i);
        size_t size = ifd_type_size(entry.type) * ifd_load(file, entry.at + IFD_COUNT_AT, 4);
        size_t offset = ifd_target(file, entry);
        if (size > IFD_INLINE_SIZE && offset >= old.at && offset < old.at + old.size)
            ifd_store(bytes + entry.at + IFD_VALUE_AT, 4, note.at + offset - old.at,
                      file->big_endian);
    }
}

bool exif_append(const ExifFields *exif, bool big_endian, Buffer *out, Error *err)
{
    size_t top = out->size;
    if (!ifd_append(&exif->top, big_endian, out, err))
        return false;
    IfdFile file = {.bytes = buffer_bytes(out), .big_endian = big_endian};
    if (exif->maker_directory)
        mend_maker_note(exif, &file, top, out->data);
    return true;
}
