/* Rewriting starts from zeros and copies only what the kept entries lead to, so whatever is left
 * out is gone, not merely unlinked. Things stay at their offsets, because maker notes hold offsets
 * of their own.
 *
 * Values and directories may share bytes, as when a directory lacks the link that should end it.
 * So the directories are walked twice: first to count the users of each byte, and then to write.
 * What changes while it shares its bytes moves to the end. */
#include "codec/metadata/exif_rewrite.h"

#include "codec/metadata/exif_entry.h"
#include "codec/metadata/exif_tags.h"
#include "codec/metadata/preview.h"

enum { MAX_DEPTH = 2 }; /* the main directory, the photograph's, interoperability's */
/* What is known of each byte of the source. */
enum { USED = 1, SHARED = 2, STARTS_PART = 4 };

typedef struct {
    IfdFile source;
    const MetadataEdits *edits;
    uint8_t *marks;
    Buffer out;      /* has no memory during the first walk */
    size_t movable;  /* the room that is needed if all moves that can */
    size_t work;     /* bytes visited: entries may overlap, or lead in circles */
    size_t position; /* the GPS directory that is left out, or 0 */
    bool kept_any;
} Rewriter;

static bool afford(Rewriter *rewriter, size_t size)
{
    rewriter->work = size_add(rewriter->work, size);
    return rewriter->work / 4 <= rewriter->source.bytes.size;
}

static void mark(Rewriter *rewriter, IfdSpan span)
{
    uint8_t *marks = rewriter->marks + span.at;
    for (size_t i = 0; i < span.size; i++)
        marks[i] |= (uint8_t)(USED | (marks[i] & USED) * SHARED);
    marks[0] |= STARTS_PART;
    rewriter->out.size = max_size(rewriter->out.size, span.at + span.size);
}

static bool any_marked(const Rewriter *rewriter, IfdSpan span, int mark)
{
    for (size_t i = 0; i < span.size; i++)
        if (rewriter->marks[span.at + i] & mark)
            return true;
    return false;
}

/* Returns where a part that changes is to be written. */
static size_t place(Rewriter *rewriter, IfdSpan old, size_t size)
{
    if (!rewriter->out.data) {
        rewriter->movable += size + 1;
        if (size <= old.size)
            mark(rewriter, (IfdSpan){old.at, size});
        return old.at;
    }
    if (size <= old.size && !any_marked(rewriter, (IfdSpan){old.at, size}, SHARED))
        return old.at;
    size_t at = round_up(rewriter->out.size, 2);
    rewriter->out.size = at + size;
    return at;
}

/* Wiping may have changed the directories since the first walk, so its count is not relied on. */
static bool can_write(const Rewriter *rewriter, size_t at, size_t size)
{
    return rewriter->out.data && at + size <= rewriter->out.capacity;
}

static void store(Rewriter *rewriter, size_t at, size_t size, size_t value)
{
    if (can_write(rewriter, at, size))
        ifd_store(rewriter->out.data + at, size, value, rewriter->source.big_endian);
}

static void copy(Rewriter *rewriter, size_t to, IfdSpan from)
{
    if (can_write(rewriter, to, from.size))
        memcpy(rewriter->out.data + to, rewriter->source.bytes.data + from.at, from.size);
}

static void keep_value(Rewriter *rewriter, IfdSpan value)
{
    if (value.size <= IFD_INLINE_SIZE || !afford(rewriter, value.size))
        return;
    if (rewriter->out.data)
        copy(rewriter, value.at, value);
    else
        mark(rewriter, value);
}

/* Some cameras store a note's values beyond the size that they give for it. */
static void keep_maker_values(Rewriter *rewriter, IfdSpan note)
{
    size_t directory = exif_maker_directory(&rewriter->source, note);
    size_t end = note.at + note.size, room = rewriter->source.bytes.size - note.at;
    for (size_t i = 0; i < ifd_entry_count(&rewriter->source, directory); i++) {
        IfdSpan value = ifd_entry(&rewriter->source, directory, i).value;
        if (value.at < note.at || value.at + value.size <= end || value.size > room)
            continue;
        room -= value.size;
        keep_value(rewriter, value);
    }
}

static void replace_value(Rewriter *rewriter, IfdEntry entry, const EntryEdit *edit, size_t to)
{
    size_t parts = edit->type == IFD_RATIONAL ? 2 : 1;
    size_t unit = ifd_type_size(edit->type) / parts, size = unit * parts * edit->count;
    size_t at = size > IFD_INLINE_SIZE ? place(rewriter, entry.value, size) : 0;
    store(rewriter, to + IFD_TYPE_AT, 2, edit->type);
    store(rewriter, to + IFD_COUNT_AT, 4, edit->count);
    store(rewriter, to + IFD_VALUE_AT, 4, at);
    for (size_t i = 0; i < size / unit; i++)
        store(rewriter, (at ? at : to + IFD_VALUE_AT) + i * unit, unit, edit->numbers[i]);
}

static EntryEdit edit_of(Rewriter *rewriter, const EntryList *directory, IfdEntry entry, int depth)
{
    EntryEdit edit = exif_edit_entry(directory, entry, rewriter->edits);
    size_t target = ifd_target(&rewriter->source, entry);
    if (entry.tag == EXIF_GPS_DIRECTORY && edit.action == ENTRY_DROP)
        rewriter->position = target;
    if (edit.action == ENTRY_FOLLOW && (depth == MAX_DEPTH || !ifd_exists(directory->file, target)))
        edit.action = ENTRY_DROP;
    return edit;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static size_t copy_directory(Rewriter *rewriter, const EntryList *directory, int depth);

static void copy_entry(Rewriter *rewriter, IfdEntry entry, const EntryEdit *edit, size_t to,
                       int depth)
{
    rewriter->kept_any = true;
    copy(rewriter, to, (IfdSpan){entry.at, IFD_ENTRY_SIZE});
    if (edit->action == ENTRY_FOLLOW) {
        EntryList inner = {&rewriter->source, ifd_target(&rewriter->source, entry), entry.tag};
        store(rewriter, to + IFD_VALUE_AT, 4, copy_directory(rewriter, &inner, depth + 1));
    } else if (edit->action == ENTRY_REPLACE) {
        replace_value(rewriter, entry, edit, to);
    } else {
        keep_value(rewriter, entry.value);
        if (entry.tag == EXIF_MAKER_NOTE && afford(rewriter, 0))
            keep_maker_values(rewriter, entry.value);
    }
}

/* Returns where it was written. Its link to the next directory, the thumbnail's, is 0. */
static size_t copy_directory(Rewriter *rewriter, const EntryList *directory, int depth)
{
    size_t count = ifd_entry_count(directory->file, directory->at), kept = 0;
    if (!afford(rewriter, count * IFD_ENTRY_SIZE))
        return 0;
    for (size_t i = 0; i < count; i++) {
        IfdEntry entry = ifd_entry(directory->file, directory->at, i);
        kept += edit_of(rewriter, directory, entry, depth).action != ENTRY_DROP;
    }
    size_t size = ifd_entry_offset(0, kept) + IFD_LINK_SIZE;
    size_t at = place(rewriter, (IfdSpan){directory->at, size}, size);
    store(rewriter, at, IFD_COUNT_SIZE, kept);
    for (size_t i = 0, written = 0; i < count; i++) {
        IfdEntry entry = ifd_entry(directory->file, directory->at, i);
        EntryEdit edit = edit_of(rewriter, directory, entry, depth);
        if (edit.action != ENTRY_DROP)
            copy_entry(rewriter, entry, &edit, ifd_entry_offset(at, written++), depth);
    }
    return at;
}
/* NOLINTEND(misc-no-recursion) */

/* Where sizes are overstated, a byte belongs to the part that starts nearest before it. */
static void wipe(const Rewriter *rewriter, uint8_t *source, IfdSpan span)
{
    for (size_t at = span.at; at < span.at + span.size && !(rewriter->marks[at] & STARTS_PART);
         at++)
        source[at] = 0;
}

/* A kept value whose size is overstated would bring the position along. */
static void wipe_position(Rewriter *rewriter, uint8_t *source)
{
    size_t directory = rewriter->position, count = ifd_entry_count(&rewriter->source, directory);
    for (size_t i = 0; i < count; i++) {
        IfdSpan value = ifd_entry(&rewriter->source, directory, i).value;
        if (value.size > IFD_INLINE_SIZE && afford(rewriter, value.size))
            wipe(rewriter, source, value);
    }
    if (count)
        wipe(rewriter, source, (IfdSpan){directory, ifd_entry_offset(0, count)});
}

static void wipe_previews(Rewriter *rewriter, uint8_t *source)
{
    Omissions *omissions = rewriter->edits->omissions;
    Bytes rest = rewriter->source.bytes;
    for (Bytes preview; (preview = preview_find_jpeg(rest)).size;) {
        IfdSpan span = {(size_t)(preview.data - source), preview.size};
        if (any_marked(rewriter, (IfdSpan){span.at + span.size / 2, 1}, USED))
            warnings_add(omissions->warnings, "the preview in the EXIF's maker note was removed");
        else
            omissions->preview = true;
        rewriter->marks[span.at] &= (uint8_t)~STARTS_PART;
        wipe(rewriter, source, span);
        rest = bytes_after(rewriter->source.bytes, span.at + span.size);
    }
}

static bool has_next_directory(const IfdFile *file, size_t directory)
{
    size_t link_at = ifd_entry_offset(directory, ifd_entry_count(file, directory));
    return link_at + IFD_LINK_SIZE <= file->bytes.size &&
           ifd_entry_count(file, ifd_load(file, link_at, IFD_LINK_SIZE));
}

static bool walk_twice(Rewriter *rewriter, uint8_t *source, const EntryList *first, Error *err)
{
    rewriter->edits->omissions->preview |= has_next_directory(first->file, first->at);
    copy_directory(rewriter, first, 0);
    wipe_position(rewriter, source);
    if (!afford(rewriter, 0))
        return true;
    wipe_previews(rewriter, source);

    size_t end = rewriter->out.size;
    if (!buffer_reset(&rewriter->out, end + rewriter->movable, err))
        return false;
    memset(rewriter->out.data, 0, rewriter->out.capacity);
    rewriter->out.size = end;
    rewriter->work = 0;
    copy(rewriter, 0, (IfdSpan){0, IFD_HEADER_SIZE});
    store(rewriter, IFD_HEADER_SIZE - IFD_LINK_SIZE, IFD_LINK_SIZE,
          copy_directory(rewriter, first, 0));
    return true;
}

bool exif_rewrite(Buffer *exif, const MetadataEdits *edits, Error *err)
{
    size_t size = exif->size;
    if (size == 0)
        return true;
    /* The marks lie behind the source. Its last directory may gain the link that it lacked. */
    if (!buffer_reserve(exif, 2 * size + IFD_LINK_SIZE, err))
        return false;
    Rewriter rewriter = {.edits = edits,
                         .marks = memset(exif->data + size, 0, size + IFD_LINK_SIZE)};
    EntryList first = {&rewriter.source, ifd_open(buffer_bytes(exif), &rewriter.source), 0};
    bool ok = !ifd_exists(first.file, first.at) || walk_twice(&rewriter, exif->data, &first, err);
    bool is_sound = can_write(&rewriter, 0, rewriter.out.size) && afford(&rewriter, 0);
    exif->size = 0;
    if (ok && !is_sound)
        omit_damaged(edits->omissions, "EXIF");
    else if (ok && rewriter.kept_any)
        ok = buffer_append_bytes(exif, buffer_bytes(&rewriter.out), err);
    buffer_free(&rewriter.out);
    return ok;
}
