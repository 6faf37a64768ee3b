/* Rewriting starts from zeros and copies only what the kept entries lead to, so whatever is left
 * out is gone, not merely unlinked. Nothing moves, because maker notes hold offsets of their own.
 */
#include "codec/metadata/exif.h"

#include "codec/metadata/ifd.h"

enum { MAX_DEPTH = 2 };

typedef struct {
    IfdFile source;
    const MetadataEdits *edits;
    uint8_t *out;
    size_t end;      /* of what was written */
    size_t work;     /* bytes visited: entries may overlap, or lead in circles */
    size_t position; /* the GPS directory that was left out, or 0 */
    bool kept_any;
} Rewriter;

static bool afford(Rewriter *rewriter, size_t size)
{
    rewriter->work = size_add(rewriter->work, size);
    return rewriter->work / 4 <= rewriter->source.bytes.size;
}

static void store(Rewriter *rewriter, size_t at, int size, uint32_t value)
{
    for (int i = 0; i < size; i++, value >>= 8)
        rewriter->out[at + (size_t)(rewriter->source.big_endian ? size - 1 - i : i)] =
            (uint8_t)value;
    rewriter->end = max_size(rewriter->end, at + (size_t)size);
}

static void copy(Rewriter *rewriter, size_t to, IfdSpan from)
{
    if (!afford(rewriter, from.size))
        return;
    memcpy(rewriter->out + to, rewriter->source.bytes.data + from.at, from.size);
    rewriter->end = max_size(rewriter->end, to + from.size);
}

static void set_integer(Rewriter *rewriter, size_t entry_at, int value)
{
    bool is_short = value <= UINT16_MAX;
    store(rewriter, entry_at + IFD_TYPE_AT, 2, is_short ? IFD_SHORT : IFD_LONG);
    store(rewriter, entry_at + IFD_COUNT_AT, 4, 1);
    store(rewriter, entry_at + IFD_VALUE_AT, 4, 0);
    store(rewriter, entry_at + IFD_VALUE_AT, is_short ? 2 : 4, (uint32_t)value);
}

/* What the tag has to say of the output; 0 leaves it. */
static int new_value(const MetadataEdits *edits, unsigned tag)
{
    switch (tag) {
    case EXIF_WIDTH:
    case EXIF_PIXEL_WIDTH:
        return edits->shape.width;
    case EXIF_HEIGHT:
    case EXIF_PIXEL_HEIGHT:
        return edits->shape.height;
    case EXIF_ORIENTATION:
        return edits->upright ? 1 : 0;
    case EXIF_X_RESOLUTION:
    case EXIF_Y_RESOLUTION:
        return edits->density;
    case EXIF_RESOLUTION_UNIT:
        return edits->density ? EXIF_UNIT_INCH : 0;
    case EXIF_COLOUR_SPACE:
        return edits->is_srgb ? EXIF_SRGB : 0;
    default:
        return 0;
    }
}

/* Stale pictures, and second copies of metadata that would escape the edits. */
static bool is_left_out(unsigned tag)
{
    return tag == EXIF_STRIP_OFFSETS || tag == EXIF_STRIP_SIZES || tag == EXIF_SUB_PICTURES ||
           tag == EXIF_THUMBNAIL_OFFSET || tag == EXIF_THUMBNAIL_SIZE || tag == EXIF_XMP ||
           tag == EXIF_PHOTOSHOP || tag == EXIF_PROFILE;
}

static bool is_one_rational(IfdEntry entry)
{
    return entry.type == IFD_RATIONAL && entry.value.size == IFD_RATIONAL_SIZE;
}

static void copy_entry(Rewriter *rewriter, IfdEntry entry, size_t to)
{
    rewriter->kept_any = true;
    copy(rewriter, to, (IfdSpan){entry.at, IFD_ENTRY_SIZE});
    int value = new_value(rewriter->edits, entry.tag);
    if (value && is_one_rational(entry)) {
        store(rewriter, entry.value.at, 4, (uint32_t)value);
        store(rewriter, entry.value.at + 4, 4, 1);
    } else if (value) {
        set_integer(rewriter, to, value);
    } else if (entry.value.size > IFD_INLINE_SIZE) {
        copy(rewriter, entry.value.at, entry.value);
    }
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static bool copy_directory(Rewriter *rewriter, size_t directory, int depth);

/* Decides whether an entry stays, and copies the directory that it leads to, if any. */
static bool follow_entry(Rewriter *rewriter, IfdEntry entry, int depth)
{
    size_t target = ifd_load(&rewriter->source, entry.at + IFD_VALUE_AT, 4);
    if (entry.tag == EXIF_GPS_DIRECTORY && !rewriter->edits->keep_position) {
        rewriter->position = target;
        return false;
    }
    if (rewriter->edits->only_position && depth == 0 && entry.tag != EXIF_GPS_DIRECTORY)
        return false;
    if (entry.tag == EXIF_GPS_DIRECTORY || entry.tag == EXIF_PHOTO_DIRECTORY ||
        entry.tag == EXIF_INTEROP_DIRECTORY)
        return depth < MAX_DEPTH && copy_directory(rewriter, target, depth + 1);
    return entry.value.at && !is_left_out(entry.tag);
}

/* The link to the next directory, which is the thumbnail's, stays 0. */
static bool copy_directory(Rewriter *rewriter, size_t directory, int depth)
{
    size_t count = ifd_entry_count(&rewriter->source, directory);
    if (!ifd_exists(&rewriter->source, directory) || !afford(rewriter, count * IFD_ENTRY_SIZE))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        IfdEntry entry = ifd_entry(&rewriter->source, directory, i);
        if (follow_entry(rewriter, entry, depth))
            copy_entry(rewriter, entry, ifd_entry_offset(directory, kept++));
    }
    store(rewriter, directory, IFD_COUNT_SIZE, (uint32_t)kept);
    store(rewriter, ifd_entry_offset(directory, kept), IFD_LINK_SIZE, 0);
    return true;
}
/* NOLINTEND(misc-no-recursion) */

static void swap_resolutions(Rewriter *rewriter, size_t directory)
{
    IfdEntry x = ifd_find(&rewriter->source, directory, EXIF_X_RESOLUTION);
    IfdEntry y = ifd_find(&rewriter->source, directory, EXIF_Y_RESOLUTION);
    if (!is_one_rational(x) || !is_one_rational(y))
        return;
    copy(rewriter, x.value.at, y.value);
    copy(rewriter, y.value.at, x.value);
}

/* A kept value whose size is overstated may have brought the position along. */
static void wipe_position(Rewriter *rewriter)
{
    size_t count = ifd_entry_count(&rewriter->source, rewriter->position);
    for (size_t i = 0; i < count; i++) {
        IfdEntry entry = ifd_entry(&rewriter->source, rewriter->position, i);
        memset(rewriter->out + entry.at, 0, IFD_ENTRY_SIZE);
        if (afford(rewriter, entry.value.size))
            memset(rewriter->out + entry.value.at, 0, entry.value.size);
    }
}

bool exif_rewrite(Buffer *exif, const MetadataEdits *edits, Warnings *warnings, Error *err)
{
    size_t size = exif->size;
    if (size == 0)
        return true;
    /* The original moves behind the result, whose last directory may gain the link it lacked. */
    size_t room = size + IFD_LINK_SIZE;
    if (!buffer_reserve(exif, room + size, err))
        return false;
    Bytes original = {memcpy(exif->data + room, exif->data, size), size};
    Rewriter rewriter = {.edits = edits, .out = memset(exif->data, 0, room)};

    size_t directory = ifd_open(original, &rewriter.source);
    bool readable = copy_directory(&rewriter, directory, 0);
    if (readable) {
        copy(&rewriter, 0, (IfdSpan){0, IFD_HEADER_SIZE});
        if (edits->transposed && !edits->density && !edits->only_position)
            swap_resolutions(&rewriter, directory);
        wipe_position(&rewriter);
    }
    bool sound = readable && afford(&rewriter, 0);
    if (!sound)
        warn_of_damaged(warnings, "EXIF");
    exif->size = sound && rewriter.kept_any ? rewriter.end : 0;
    return true;
}
