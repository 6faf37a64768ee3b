#include "codec/metadata/exif_excerpt.h"

#include "codec/metadata/exif.h"
#include "codec/metadata/ifd_writer.h"
#include "codec/metadata/iptc.h"
#include "codec/metadata/photoshop.h"
#include "codec/options.h"
#include "core/utf8.h"

/* Each is a text with its closing zero, or empty. */
typedef struct {
    Buffer author, rights;
} Credits;

/* Without the blanks that cameras leave in a field that nobody has filled in. */
static Bytes trimmed(Bytes text)
{
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\0'))
        text.size--;
    return text;
}

/* A size that is overstated must not bring other values along. A copyright has up to two strings,
 * the photographer's and the editor's. */
static Bytes first_strings(Bytes value, int count)
{
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i] == '\0' && --count == 0)
            value.size = i + 1;
    return value;
}

/* EXIF's readers expect UTF-8, and the other texts may be Latin-1. */
static bool append_as_utf8(Buffer *out, Bytes text, Error *err)
{
    if (is_utf8(text))
        return buffer_append_bytes(out, text, err);
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t pair[] = {0xc0 | text.data[i] >> 6, 0x80 | (text.data[i] & 0x3f)};
        bool is_ascii = text.data[i] < 0x80;
        if (!buffer_append(out, is_ascii ? &text.data[i] : pair, is_ascii ? 1 : 2, err))
            return false;
    }
    return true;
}

/* Fills an empty field. `*differs` is set if the field already says something else. */
static bool take(Buffer *field, Bytes text, bool *differs, Error *err)
{
    text = trimmed(text);
    size_t old_size = field->size;
    if (text.size == 0)
        return true;
    if (!append_as_utf8(field, text, err) || !buffer_append(field, "", 1, err))
        return false;
    if (old_size) {
        Bytes both = buffer_bytes(field);
        *differs |= !bytes_equal((Bytes){both.data, old_size}, bytes_after(both, old_size));
        field->size = old_size;
    }
    return true;
}

static bool take_credits(Credits *credits, Bytes author, Bytes rights, bool *differs, Error *err)
{
    return take(&credits->author, author, differs, err) &&
           take(&credits->rights, rights, differs, err);
}

/* The IPTC goes without a word if the EXIF then says all that it did. */
static bool take_iptc(Credits *credits, Metadata *metadata, Error *err)
{
    bool has_date = exif_value(buffer_bytes(&metadata->exif), EXIF_IN_PHOTO, EXIF_DATE_TAKEN).size;
    bool says_more = false;
    Bytes rest = photoshop_iptc(buffer_bytes(&metadata->photoshop));
    for (IptcDataset dataset; iptc_next(&rest, &dataset);) {
        if (dataset.id == IPTC_AUTHOR || dataset.id == IPTC_COPYRIGHT) {
            Buffer *field = dataset.id == IPTC_AUTHOR ? &credits->author : &credits->rights;
            if (!take(field, dataset.value, &says_more, err))
                return false;
        } else if (dataset.id == IPTC_DATE_CREATED || dataset.id == IPTC_TIME_CREATED) {
            says_more |= !has_date;
        } else {
            says_more |= !iptc_is_heading(dataset.id);
        }
    }
    if (!says_more)
        metadata->photoshop.size = 0;
    return true;
}

static void add_text(IfdFields *fields, unsigned tag, Bytes text)
{
    if (trimmed(text).size)
        ifd_add(fields, tag, IFD_ASCII, text);
}

static void copy_photo_text(IfdFields *fields, Bytes exif, unsigned tag)
{
    add_text(fields, tag, first_strings(exif_value(exif, EXIF_IN_PHOTO, tag), 1));
}

static void copy_position(IfdFields *fields, const IfdFile *file, size_t main_directory)
{
    size_t directory = ifd_target(file, ifd_find(file, main_directory, EXIF_GPS_DIRECTORY));
    size_t room = file->bytes.size;
    for (size_t i = 0; i < ifd_entry_count(file, directory); i++) {
        IfdEntry entry = ifd_entry(file, directory, i);
        if (entry.value.size == 0 || entry.value.size > room)
            continue;
        room -= entry.value.size;
        Bytes value = {file->bytes.data + entry.value.at, entry.value.size};
        ifd_add(fields, entry.tag, entry.type, value);
    }
}

static bool write_excerpt(Bytes exif, const Credits *credits, unsigned keep, Buffer *out,
                          Error *err)
{
    IfdFile file;
    size_t main_directory = ifd_open(exif, &file);
    IfdFields top = {0}, photo = {0}, position = {0};
    add_text(&top, EXIF_ARTIST, buffer_bytes(&credits->author));
    add_text(&top, EXIF_COPYRIGHT, buffer_bytes(&credits->rights));
    Bytes windows_author = exif_value(exif, EXIF_IN_MAIN, EXIF_WINDOWS_AUTHOR);
    if ((keep & KEEP_COPYRIGHT) && windows_author.size)
        ifd_add(&top, EXIF_WINDOWS_AUTHOR, IFD_BYTE, windows_author);
    if (keep & KEEP_COPYRIGHT)
        copy_photo_text(&photo, exif, EXIF_PHOTOGRAPHER);
    if (keep & KEEP_DATE) {
        copy_photo_text(&photo, exif, EXIF_DATE_TAKEN);
        copy_photo_text(&photo, exif, EXIF_TIME_ZONE_TAKEN);
        copy_photo_text(&photo, exif, EXIF_SUBSECONDS_TAKEN);
    }
    if (keep & KEEP_GPS)
        copy_position(&position, &file, main_directory);
    ifd_add_directory(&top, EXIF_PHOTO_DIRECTORY, &photo);
    ifd_add_directory(&top, EXIF_GPS_DIRECTORY, &position);
    return top.count == 0 || ifd_write(&top, file.big_endian, out, err);
}

bool exif_excerpt(Metadata *metadata, unsigned keep, bool takes_texts, bool takes_iptc, Error *err)
{
    Bytes exif = buffer_bytes(&metadata->exif);
    IfdFile file;
    size_t main_directory = ifd_open(exif, &file);
    if (exif.size && !ifd_exists(&file, main_directory))
        omit_damaged(&metadata->omissions, "EXIF");

    Credits credits = {0};
    Buffer excerpt = {0};
    bool *differs = &metadata->has_more_text, ok = true;
    if (keep & KEEP_COPYRIGHT)
        ok = take_credits(&credits, first_strings(exif_value(exif, EXIF_IN_MAIN, EXIF_ARTIST), 1),
                          first_strings(exif_value(exif, EXIF_IN_MAIN, EXIF_COPYRIGHT), 2), differs,
                          err);
    if (ok && takes_texts)
        ok = take_credits(&credits, buffer_bytes(&metadata->author),
                          buffer_bytes(&metadata->rights), differs, err);
    ok = ok && (!takes_iptc || take_iptc(&credits, metadata, err)) &&
         write_excerpt(exif, &credits, keep, &excerpt, err);
    buffer_free(&credits.author);
    buffer_free(&credits.rights);
    buffer_free(&metadata->exif);
    metadata->exif = excerpt;
    return ok;
}
