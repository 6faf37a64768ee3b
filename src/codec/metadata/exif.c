/* Rewriting starts from zeros and copies only what the kept entries lead to, so whatever is left
 * out is gone, not merely unlinked. Nothing moves, because maker notes hold offsets of their own.
 */
#include "codec/metadata/exif.h"

#include "core/bytes.h"

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, INLINE_SIZE = 4 };
/* Within an entry, after its tag. */
enum { TYPE_AT = 2, COUNT_AT = 4, VALUE_AT = 8 };
enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5, RATIONAL_SIZE = 8 };
enum { UNIT_INCH = 2, UNIT_CENTIMETRE = 3, COLOUR_SPACE_SRGB = 1 };
enum { MAX_DEPTH = 2 }; /* the main directory, EXIF's, interoperability's */

enum {
    TAG_WIDTH = 0x0100,
    TAG_HEIGHT = 0x0101,
    TAG_STRIP_OFFSETS = 0x0111,
    TAG_ORIENTATION = 0x0112,
    TAG_STRIP_SIZES = 0x0117,
    TAG_X_RESOLUTION = 0x011a,
    TAG_Y_RESOLUTION = 0x011b,
    TAG_RESOLUTION_UNIT = 0x0128,
    TAG_SUB_PICTURES = 0x014a,
    TAG_THUMBNAIL_OFFSET = 0x0201,
    TAG_THUMBNAIL_SIZE = 0x0202,
    TAG_XMP = 0x02bc,
    TAG_PHOTOSHOP = 0x8649,
    TAG_EXIF_DIRECTORY = 0x8769,
    TAG_PROFILE = 0x8773,
    TAG_GPS_DIRECTORY = 0x8825,
    TAG_COLOUR_SPACE = 0xa001,
    TAG_PIXEL_WIDTH = 0xa002,
    TAG_PIXEL_HEIGHT = 0xa003,
    TAG_INTEROP_DIRECTORY = 0xa005,
};

typedef struct {
    Bytes bytes;
    bool big_endian;
} Tiff;

typedef struct {
    size_t at, size;
} Span;

typedef struct {
    unsigned tag, type;
    size_t at;
    Span value; /* empty if the type is unknown or the value lies out of bounds */
} Entry;

static bool holds(const Tiff *tiff, uint64_t at, uint64_t size)
{
    return at + size <= tiff->bytes.size;
}

static uint32_t load(const Tiff *tiff, size_t at, int size)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | tiff->bytes.data[at + (size_t)(tiff->big_endian ? i : size - 1 - i)];
    return value;
}

/* Returns where the main directory lies, or 0. */
static size_t open_tiff(Bytes exif, Tiff *tiff)
{
    *tiff = (Tiff){exif, bytes_start_with(exif, LITERAL("MM\0*"))};
    bool known = tiff->big_endian || bytes_start_with(exif, LITERAL("II*\0"));
    return known && exif.size >= HEADER_SIZE ? load(tiff, 4, 4) : 0;
}

/* Counts only the entries that lie within bounds. */
static size_t entry_count(const Tiff *tiff, size_t directory)
{
    if (directory < HEADER_SIZE || !holds(tiff, directory, COUNT_SIZE))
        return 0;
    size_t room = (tiff->bytes.size - directory - COUNT_SIZE) / ENTRY_SIZE;
    return min_size(load(tiff, directory, COUNT_SIZE), room);
}

static size_t entry_offset(size_t directory, size_t index)
{
    return directory + COUNT_SIZE + index * ENTRY_SIZE;
}

static Entry read_entry(const Tiff *tiff, size_t at)
{
    static const uint8_t type_sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    enum { TYPE_UTF8 = 129 };

    Entry entry = {.tag = load(tiff, at, 2), .type = load(tiff, at + TYPE_AT, 2), .at = at};
    uint64_t unit =
        entry.type < COUNT(type_sizes) ? type_sizes[entry.type] : entry.type == TYPE_UTF8;
    uint64_t size = unit * load(tiff, at + COUNT_AT, 4);
    size_t value_at = size <= INLINE_SIZE ? at + VALUE_AT : load(tiff, at + VALUE_AT, 4);
    if (value_at >= HEADER_SIZE && holds(tiff, value_at, size))
        entry.value = (Span){value_at, (size_t)size};
    return entry;
}

static Entry find_entry(const Tiff *tiff, size_t directory, unsigned tag)
{
    size_t count = entry_count(tiff, directory);
    for (size_t i = 0; i < count; i++)
        if (load(tiff, entry_offset(directory, i), 2) == tag)
            return read_entry(tiff, entry_offset(directory, i));
    return (Entry){0};
}

/* The entry's first value, rounded; 0 if it is no number. */
static uint32_t number(const Tiff *tiff, Entry entry)
{
    if (entry.value.size == 0)
        return 0;
    if (entry.type == TYPE_SHORT || entry.type == TYPE_LONG)
        return load(tiff, entry.value.at, entry.type == TYPE_SHORT ? 2 : 4);
    if (entry.type != TYPE_RATIONAL)
        return 0;
    uint64_t numerator = load(tiff, entry.value.at, 4);
    uint64_t denominator = load(tiff, entry.value.at + 4, 4);
    return denominator ? (uint32_t)((numerator + denominator / 2) / denominator) : 0;
}

Bytes exif_without_label(Bytes exif)
{
    return bytes_start_with(exif, EXIF_LABEL) ? bytes_after(exif, EXIF_LABEL.size) : exif;
}

int exif_orientation(Bytes exif)
{
    Tiff tiff;
    size_t directory = open_tiff(exif, &tiff);
    uint32_t orientation = number(&tiff, find_entry(&tiff, directory, TAG_ORIENTATION));
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}

Density exif_density(Bytes exif)
{
    Tiff tiff;
    size_t directory = open_tiff(exif, &tiff);
    uint32_t x = number(&tiff, find_entry(&tiff, directory, TAG_X_RESOLUTION));
    uint32_t y = number(&tiff, find_entry(&tiff, directory, TAG_Y_RESOLUTION));
    uint32_t unit = number(&tiff, find_entry(&tiff, directory, TAG_RESOLUTION_UNIT));
    if (!x || !y || x > INT32_MAX || y > INT32_MAX)
        return (Density){0};
    if (unit == UNIT_CENTIMETRE)
        return (Density){DENSITY_PER_CENTIMETRE, x, y};
    return unit == UNIT_INCH || unit == 0 ? (Density){DENSITY_PER_INCH, x, y} : (Density){0};
}

typedef struct {
    Tiff source;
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

static void copy(Rewriter *rewriter, size_t to, Span from)
{
    if (!afford(rewriter, from.size))
        return;
    memcpy(rewriter->out + to, rewriter->source.bytes.data + from.at, from.size);
    rewriter->end = max_size(rewriter->end, to + from.size);
}

static void set_integer(Rewriter *rewriter, size_t entry_at, int value)
{
    bool is_short = value <= UINT16_MAX;
    store(rewriter, entry_at + TYPE_AT, 2, is_short ? TYPE_SHORT : TYPE_LONG);
    store(rewriter, entry_at + COUNT_AT, 4, 1);
    store(rewriter, entry_at + VALUE_AT, 4, 0);
    store(rewriter, entry_at + VALUE_AT, is_short ? 2 : 4, (uint32_t)value);
}

/* What the tag has to say of the output; 0 leaves it. */
static int new_value(const MetadataEdits *edits, unsigned tag)
{
    switch (tag) {
    case TAG_WIDTH:
    case TAG_PIXEL_WIDTH:
        return edits->shape.width;
    case TAG_HEIGHT:
    case TAG_PIXEL_HEIGHT:
        return edits->shape.height;
    case TAG_ORIENTATION:
        return edits->upright ? 1 : 0;
    case TAG_X_RESOLUTION:
    case TAG_Y_RESOLUTION:
        return edits->density;
    case TAG_RESOLUTION_UNIT:
        return edits->density ? UNIT_INCH : 0;
    case TAG_COLOUR_SPACE:
        return edits->is_srgb ? COLOUR_SPACE_SRGB : 0;
    default:
        return 0;
    }
}

/* Stale pictures, and second copies of metadata that would escape the edits. */
static bool is_left_out(unsigned tag)
{
    return tag == TAG_STRIP_OFFSETS || tag == TAG_STRIP_SIZES || tag == TAG_SUB_PICTURES ||
           tag == TAG_THUMBNAIL_OFFSET || tag == TAG_THUMBNAIL_SIZE || tag == TAG_XMP ||
           tag == TAG_PHOTOSHOP || tag == TAG_PROFILE;
}

static bool is_one_rational(Entry entry)
{
    return entry.type == TYPE_RATIONAL && entry.value.size == RATIONAL_SIZE;
}

static void copy_entry(Rewriter *rewriter, Entry entry, size_t to)
{
    rewriter->kept_any = true;
    copy(rewriter, to, (Span){entry.at, ENTRY_SIZE});
    int value = new_value(rewriter->edits, entry.tag);
    if (value && is_one_rational(entry)) {
        store(rewriter, entry.value.at, 4, (uint32_t)value);
        store(rewriter, entry.value.at + 4, 4, 1);
    } else if (value) {
        set_integer(rewriter, to, value);
    } else if (entry.value.size > INLINE_SIZE) {
        copy(rewriter, entry.value.at, entry.value);
    }
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static bool copy_directory(Rewriter *rewriter, size_t directory, int depth);

/* Decides whether an entry stays, and copies the directory that it leads to, if any. */
static bool follow_entry(Rewriter *rewriter, Entry entry, int depth)
{
    size_t target = load(&rewriter->source, entry.at + VALUE_AT, 4);
    if (entry.tag == TAG_GPS_DIRECTORY && !rewriter->edits->keep_position) {
        rewriter->position = target;
        return false;
    }
    if (rewriter->edits->only_position && depth == 0 && entry.tag != TAG_GPS_DIRECTORY)
        return false;
    if (entry.tag == TAG_GPS_DIRECTORY || entry.tag == TAG_EXIF_DIRECTORY ||
        entry.tag == TAG_INTEROP_DIRECTORY)
        return depth < MAX_DEPTH && copy_directory(rewriter, target, depth + 1);
    return entry.value.at && !is_left_out(entry.tag);
}

/* The link to the next directory, which is the thumbnail's, stays 0. */
static bool copy_directory(Rewriter *rewriter, size_t directory, int depth)
{
    size_t count = entry_count(&rewriter->source, directory);
    if (directory < HEADER_SIZE || !holds(&rewriter->source, directory, COUNT_SIZE) ||
        !afford(rewriter, count * ENTRY_SIZE))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Entry entry = read_entry(&rewriter->source, entry_offset(directory, i));
        if (follow_entry(rewriter, entry, depth))
            copy_entry(rewriter, entry, entry_offset(directory, kept++));
    }
    store(rewriter, directory, COUNT_SIZE, (uint32_t)kept);
    store(rewriter, entry_offset(directory, kept), LINK_SIZE, 0);
    return true;
}
/* NOLINTEND(misc-no-recursion) */

static void swap_resolutions(Rewriter *rewriter, size_t directory)
{
    Entry x = find_entry(&rewriter->source, directory, TAG_X_RESOLUTION);
    Entry y = find_entry(&rewriter->source, directory, TAG_Y_RESOLUTION);
    if (!is_one_rational(x) || !is_one_rational(y))
        return;
    copy(rewriter, x.value.at, y.value);
    copy(rewriter, y.value.at, x.value);
}

/* A kept value whose size is overstated may have brought the position along. */
static void wipe_position(Rewriter *rewriter)
{
    size_t count = entry_count(&rewriter->source, rewriter->position);
    for (size_t i = 0; i < count; i++) {
        Entry entry = read_entry(&rewriter->source, entry_offset(rewriter->position, i));
        memset(rewriter->out + entry.at, 0, ENTRY_SIZE);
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
    size_t room = size + LINK_SIZE;
    if (!buffer_reserve(exif, room + size, err))
        return false;
    Bytes original = {memcpy(exif->data + room, exif->data, size), size};
    Rewriter rewriter = {.edits = edits, .out = memset(exif->data, 0, room)};

    size_t directory = open_tiff(original, &rewriter.source);
    bool readable = copy_directory(&rewriter, directory, 0);
    if (readable) {
        copy(&rewriter, 0, (Span){0, HEADER_SIZE});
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
