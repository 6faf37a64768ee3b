#include "codec/isobmff/container.h"

#include <limits.h>

#include "codec/format.h"
#include "codec/isobmff/items.h"
#include "codec/metadata/exif.h"
#include "codec/sniff.h"
#include "codec/truncation.h"

enum { VERSION_AND_FLAGS = 4 };

static bool is_of_type(const HeifItem *item, const char *type)
{
    return bytes_equal(item->type, bytes_of_text(type));
}

static bool is_derived(const HeifItem *item)
{
    return is_of_type(item, "grid") || is_of_type(item, "iovl") || is_of_type(item, "iden");
}

/* All zeros for an item that is no picture. */
static Shape stated_size(const HeifItems *table, const HeifItem *item)
{
    Fields fields = {.rest = bytes_after(heif_property(table, item, "ispe"), VERSION_AND_FLAGS)};
    size_t width = (size_t)fields_number(&fields, 4), height = (size_t)fields_number(&fields, 4);
    return (Shape){(int)min_size(width, INT_MAX), (int)min_size(height, INT_MAX), 0};
}

static bool is_alpha(const HeifItems *table, const HeifItem *item)
{
    Fields fields = {.rest = bytes_after(heif_property(table, item, "auxC"), VERSION_AND_FLAGS)};
    Bytes kind = fields_text(&fields);
    return bytes_equal(kind, LITERAL("urn:mpeg:mpegB:cicp:systems:auxiliary:alpha")) ||
           bytes_equal(kind, LITERAL("urn:mpeg:hevc:2015:auxid:1"));
}

typedef enum { ROLE_COLOUR, ROLE_ALPHA, ROLE_THUMBNAIL, ROLE_EXTRA, ROLE_OTHER_PICTURE } Role;

/* A tile has the role of its grid. */
static Role role_of(const HeifItems *table, const HeifItem *item)
{
    enum { DEEPEST = 8 };
    Role role = ROLE_COLOUR;
    for (int depth = 0; depth < DEEPEST && item != table->primary; depth++) {
        if (item->is_thumbnail)
            return ROLE_THUMBNAIL;
        if (is_of_type(item, "tmap") || (item->auxiliary_to && !is_alpha(table, item)))
            return ROLE_EXTRA;
        if (item->auxiliary_to)
            role = ROLE_ALPHA;
        item = item->auxiliary_to ? item->auxiliary_to : item->part_of;
        if (!item)
            break;
    }
    return item && item == table->primary ? role : ROLE_OTHER_PICTURE;
}

static void note_colour(Bytes body, HeifContainer *container)
{
    Fields fields = {.rest = body};
    Bytes kind = fields_bytes(&fields, 4);
    if (bytes_equal(kind, LITERAL("nclx")) && !container->nclx.given) {
        CodePoints *nclx = &container->nclx;
        nclx->primaries = (int)fields_number(&fields, 2);
        nclx->transfer = (int)fields_number(&fields, 2);
        fields_number(&fields, 2); /* the matrix, which the libraries apply */
        nclx->narrow_range = !(fields_number(&fields, 1) & 0x80);
        nclx->given = !fields.ran_out;
    }
    bool is_profile = bytes_equal(kind, LITERAL("prof")) || bytes_equal(kind, LITERAL("rICC"));
    if (is_profile && !container->parts.profile.size)
        container->parts.profile = fields.rest;
}

static void note_colours(const HeifItems *table, const HeifItem *item, HeifContainer *container)
{
    size_t index = 0;
    for (IsoBox property; heif_next_property(table, item, &index, &property);)
        if (box_is(&property, "colr"))
            note_colour(property.body, container);
}

static void note_primary(const HeifItems *table, HeifContainer *container)
{
    const HeifItem *item = table->primary;
    container->stored = stated_size(table, item);
    container->is_premultiplied = item->is_premultiplied;
    container->has_captions =
        heif_property(table, item, "udes").size || heif_property(table, item, "altt").size;
    note_colours(table, item, container);
    size_t index = 0;
    for (IsoBox property; heif_next_property(table, item, &index, &property);)
        framing_add(&container->framing, &property);

    Fields spacing = {.rest = heif_property(table, item, "pasp")};
    uint64_t across = fields_number(&spacing, 4), down = fields_number(&spacing, 4);
    if (across && down && across != down && across <= INT32_MAX && down <= INT32_MAX)
        container->aspect = (Density){DENSITY_ASPECT, (uint32_t)down, (uint32_t)across};
}

/* A grid's colour space may be declared by its tiles alone. */
static void note_tile(const HeifItems *table, const HeifItem *item, Role role,
                      HeifContainer *container)
{
    Shape size = stated_size(table, item);
    HevcConfiguration hevc = hevc_configuration(heif_property(table, item, "hvcC"));
    container->tile.width = max_int(container->tile.width, max_int(size.width, hevc.width));
    container->tile.height = max_int(container->tile.height, max_int(size.height, hevc.height));
    container->tile_count++;
    if (role == ROLE_COLOUR && !container->coding.size) {
        container->coding = item->type;
        container->first_tile = item->data;
        container->hevc = hevc;
        note_colours(table, item, container);
    }
}

static void note_picture(const HeifItems *table, const HeifItem *item, HeifContainer *container)
{
    Role role = role_of(table, item);
    if ((role == ROLE_COLOUR || role == ROLE_ALPHA) && !is_derived(item))
        note_tile(table, item, role, container);
    container->has_alpha |= role == ROLE_ALPHA;
    container->has_thumbnail |= role == ROLE_THUMBNAIL;
    container->has_other_pictures |= role == ROLE_OTHER_PICTURE;
    if (role == ROLE_EXTRA || role == ROLE_OTHER_PICTURE)
        container->extras = "embedded pictures";
    if (item->is_cut)
        container->truncation = ENDS_EARLY;
    else if (item->ends_in_zeros && !container->truncation)
        container->truncation = ENDS_IN_ZEROS;
}

static void note_part(Bytes *part, Bytes data, bool *is_unread)
{
    if (!part->size)
        *part = data;
    *is_unread |= !data.size || !bytes_equal(*part, data);
}

static void note_metadata(const HeifItem *item, HeifContainer *container)
{
    if (is_of_type(item, "Exif")) {
        Fields fields = {.rest = item->data};
        size_t skipped = (size_t)fields_number(&fields, 4);
        note_part(&container->parts.exif, exif_without_label(bytes_after(fields.rest, skipped)),
                  &container->has_unread_exif);
    } else if (bytes_equal(item->content_type, LITERAL("application/rdf+xml"))) {
        note_part(&container->parts.xmp, item->is_packed ? (Bytes){0} : item->data,
                  &container->has_unread_xmp);
    } else {
        container->has_other_metadata |= !is_derived(item);
    }
}

static bool read_items(Bytes file, Bytes meta, HeifContainer *container, Error *err)
{
    HeifItems table = {0};
    bool ok = heif_items_read(file, meta, &table, err);
    if (ok && table.primary) {
        note_primary(&table, container);
        for (const HeifItem *item = table.items; item < table.items + table.count; item++) {
            if (stated_size(&table, item).width || is_of_type(item, "av01") ||
                is_of_type(item, "hvc1"))
                note_picture(&table, item, container);
            else if (item->describes_primary || !item->describes_other)
                note_metadata(item, container);
        }
    }
    heif_items_free(&table);
    return ok;
}

/* A sequence's frames are no items, so only the end of their box shows a cut. */
static void note_frames(Bytes file, HeifContainer *container)
{
    enum { CREDIBLE_ZEROS = 32 };
    for (IsoBox box; box_next(&file, &box);) {
        if (box_is(&box, "mdat") && box.is_cut)
            container->truncation = ENDS_EARLY;
        else if (box_is(&box, "mdat") && count_final_zeros(box.body) > CREDIBLE_ZEROS)
            container->truncation = ENDS_IN_ZEROS;
    }
}

static bool is_structural(const IsoBox *box)
{
    return box_is(box, "ftyp") || box_is(box, "meta") || box_is(box, "moov") ||
           box_is(box, "mdat") || box_is(box, "free") || box_is(box, "skip");
}

static void note_extra(Bytes bytes, HeifContainer *container)
{
    if (!container->extras)
        container->extras = sniff_trailer(bytes);
}

bool container_read(const Probe *probe, HeifContainer *container, Error *err)
{
    *container = (HeifContainer){.framing.orientation = 1};
    Bytes rest = probe->file;
    IsoBox meta = {0};
    bool is_cut = false;
    for (IsoBox box; box_next(&rest, &box); is_cut = box.is_cut) {
        if (box_is(&box, "meta") && !meta.whole.size)
            meta = box;
        container->is_sequence |= box_is(&box, "moov");
        if (box_is(&box, "uuid") && bytes_start_with(box.body, LITERAL("\xd8\xfe\xc3\xd6")))
            container->has_credentials = true;
        else if (!is_structural(&box))
            note_extra(box.whole, container);
    }
    note_extra(rest, container);
    if (!read_items(probe->file, meta.body, container, err))
        return false;
    if (container->is_sequence)
        note_frames(probe->file, container);

    bool has_picture = shape_pixels(container->stored) > 0 && container->coding.size;
    if (!meta.is_cut && (has_picture || container->is_sequence))
        return true;
    if (box_find(probe->file, "mini").size)
        return error_set(err, ERR_INPUT, "%s with the compact 'mini' header is not supported",
                         probe->format->name);
    if (meta.is_cut || is_cut || !meta.whole.size || count_final_zeros(rest))
        return error_set(err, ERR_INPUT, "truncated %s: the file ends within its header",
                         probe->format->name);
    return error_set(err, ERR_INPUT, "damaged %s: it has no primary picture", probe->format->name);
}
