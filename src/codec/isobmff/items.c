#include "codec/isobmff/items.h"

#include <stdlib.h>

#include "codec/truncation.h"

/* A phone's 200 megapixels take some 800 tiles. */
enum { MAX_ITEMS = 20000, MAX_PROPERTIES = 0x7fff };
/* AV1 and HEVC end their data with a set bit. */
enum { CREDIBLE_ZEROS = 8 };

/* A box whose body opens with a version and flags. */
typedef struct {
    Fields fields;
    unsigned version, flags;
} FullBox;

static FullBox open_full(Bytes body)
{
    FullBox box = {.fields.rest = body};
    box.version = (unsigned)fields_number(&box.fields, 1);
    box.flags = (unsigned)fields_number(&box.fields, 3);
    return box;
}

/* Ids and counts grew from two bytes to four in some version of each box. */
static uint32_t read_id(FullBox *box, unsigned first_wide_version)
{
    return (uint32_t)fields_number(&box->fields, box->version < first_wide_version ? 2 : 4);
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t first = ((const HeifItem *)a)->id, second = ((const HeifItem *)b)->id;
    return (first > second) - (first < second);
}

static HeifItem *find_item(const HeifItems *table, uint32_t id)
{
    return bsearch(&(HeifItem){.id = id}, table->items, table->count, sizeof(HeifItem),
                   compare_ids);
}

static HeifItem read_entry(Bytes body)
{
    FullBox box = open_full(body);
    HeifItem item = {.id = read_id(&box, 3)};
    fields_number(&box.fields, 2); /* its protection */
    item.type = box.version >= 2 ? fields_bytes(&box.fields, 4) : LITERAL("mime");
    fields_text(&box.fields); /* its name */
    item.content_type = fields_text(&box.fields);
    item.is_packed = fields_text(&box.fields).size > 0;
    return item;
}

static bool read_entries(Bytes body, HeifItems *table, Error *err)
{
    FullBox box = open_full(body);
    size_t count = read_id(&box, 1);
    if (count > MAX_ITEMS)
        return error_set(err, ERR_INPUT, "%zu tiles and other items are over the limit of %d",
                         count, MAX_ITEMS);
    table->items = allocate_zeroed((count + 1) * sizeof(HeifItem), err);
    if (!table->items)
        return false;
    for (IsoBox entry; table->count < count && box_next(&box.fields.rest, &entry);)
        if (box_is(&entry, "infe"))
            table->items[table->count++] = read_entry(entry.body);
    qsort(table->items, table->count, sizeof(HeifItem), compare_ids);
    return true;
}

/* Where items' data can lie, and how wide the numbers are that say so. */
typedef struct {
    Bytes file, inline_data;
    size_t zeros_at; /* the file has nothing but zeros from here on */
    size_t offset_size, length_size, base_size, index_size;
} Locations;

static void read_extents(FullBox *box, const Locations *where, HeifItem *item)
{
    enum { IN_FILE, INLINE };
    Fields *fields = &box->fields;
    uint64_t method = box->version > 0 ? fields_number(fields, 2) & 15 : IN_FILE;
    fields_number(fields, 2); /* which file */
    uint64_t base = fields_number(fields, where->base_size), count = fields_number(fields, 2);
    if (!where->index_size && !where->offset_size && !where->length_size)
        count = count > 0; /* they would all be the same */
    Bytes source = method == IN_FILE ? where->file : where->inline_data;
    for (uint64_t i = 0; i < count && !fields->ran_out; i++) {
        fields_number(fields, where->index_size);
        uint64_t offset = base + fields_number(fields, where->offset_size);
        uint64_t length = fields_number(fields, where->length_size);
        if (method > INLINE)
            continue;
        Bytes data = offset < source.size ? bytes_after(source, (size_t)offset) : (Bytes){0};
        item->is_cut |= length > data.size;
        data.size = length && !item->is_cut ? (size_t)length : data.size;
        item->data = count == 1 && !item->is_cut ? data : (Bytes){0};
        item->ends_in_zeros |=
            method == IN_FILE && offset + data.size > where->zeros_at + CREDIBLE_ZEROS;
    }
}

static void read_locations(Bytes file, Bytes boxes, const HeifItems *table)
{
    FullBox box = open_full(box_find(boxes, "iloc"));
    size_t sizes = (size_t)fields_number(&box.fields, 2);
    Locations where = {.file = file,
                       .inline_data = box_find(boxes, "idat"),
                       .zeros_at = file.size - count_final_zeros(file),
                       .offset_size = sizes >> 12,
                       .length_size = sizes >> 8 & 15,
                       .base_size = sizes >> 4 & 15,
                       .index_size = box.version > 0 ? sizes & 15 : 0};
    for (uint32_t left = read_id(&box, 2); left > 0 && !box.fields.ran_out; left--) {
        HeifItem *item = find_item(table, read_id(&box, 2));
        read_extents(&box, &where, item ? item : &(HeifItem){0});
    }
}

static void note_reference(const HeifItems *table, const IsoBox *kind, HeifItem *from, HeifItem *to)
{
    /* A gain map's recipe is derived from the primary picture, and may share its tiles. */
    if (box_is(kind, "dimg") && to != table->primary && (!to->part_of || from == table->primary))
        to->part_of = from;
    if (box_is(kind, "auxl") && (!from->auxiliary_to || to == table->primary))
        from->auxiliary_to = to;
    from->is_thumbnail |= box_is(kind, "thmb");
    from->is_premultiplied |= box_is(kind, "prem");
    from->describes_primary |= box_is(kind, "cdsc") && to == table->primary;
    from->describes_other |= box_is(kind, "cdsc") && to != table->primary;
}

static void read_references(Bytes body, const HeifItems *table)
{
    FullBox outer = open_full(body);
    for (IsoBox kind; box_next(&outer.fields.rest, &kind);) {
        FullBox box = {.fields.rest = kind.body, .version = outer.version};
        HeifItem *from = find_item(table, read_id(&box, 1));
        for (uint64_t left = fields_number(&box.fields, 2); from && left > 0; left--) {
            HeifItem *to = find_item(table, read_id(&box, 1));
            if (box.fields.ran_out)
                break;
            if (to)
                note_reference(table, &kind, from, to);
        }
    }
}

static void read_associations(Bytes body, const HeifItems *table)
{
    FullBox box = open_full(body);
    size_t size = box.flags & 1 ? 2 : 1;
    for (uint64_t left = fields_number(&box.fields, 4); left > 0 && !box.fields.ran_out; left--) {
        HeifItem *item = find_item(table, read_id(&box, 1));
        Bytes numbers = fields_bytes(&box.fields, size * (size_t)fields_number(&box.fields, 1));
        if (item) {
            item->associations = numbers;
            item->association_size = size;
        }
    }
}

static bool read_properties(Bytes boxes, HeifItems *table, Error *err)
{
    Bytes rest = box_find(boxes, "ipco");
    IsoBox box;
    for (int count = 0; count < MAX_PROPERTIES && box_next(&rest, &box); count++)
        if (!buffer_append(&table->properties, &box, sizeof box, err))
            return false;
    while (box_next(&boxes, &box))
        if (box_is(&box, "ipma"))
            read_associations(box.body, table);
    return true;
}

bool heif_items_read(Bytes file, Bytes meta, HeifItems *table, Error *err)
{
    Bytes boxes = open_full(meta).fields.rest;
    if (!read_entries(box_find(boxes, "iinf"), table, err))
        return false;
    FullBox primary = open_full(box_find(boxes, "pitm"));
    uint32_t id = read_id(&primary, 1);
    table->primary = primary.fields.ran_out ? NULL : find_item(table, id);
    read_locations(file, boxes, table);
    read_references(box_find(boxes, "iref"), table);
    return read_properties(box_find(boxes, "iprp"), table, err);
}

void heif_items_free(HeifItems *table)
{
    free(table->items);
    buffer_free(&table->properties);
}

bool heif_next_property(const HeifItems *table, const HeifItem *item, size_t *index,
                        IsoBox *property)
{
    size_t size = item->association_size;
    while (*index * size < item->associations.size) {
        Fields fields = {.rest = bytes_after(item->associations, size * (*index)++)};
        /* The top bit says whether it is essential. They count from 1. */
        size_t number = (size_t)fields_number(&fields, size) & (size == 1 ? 0x7f : 0x7fff);
        if (number > 0 && number <= table->properties.size / sizeof(IsoBox)) {
            memcpy(property, table->properties.data + (number - 1) * sizeof(IsoBox),
                   sizeof(IsoBox));
            return true;
        }
    }
    return false;
}

Bytes heif_property(const HeifItems *table, const HeifItem *item, const char *type)
{
    size_t index = 0;
    for (IsoBox property; heif_next_property(table, item, &index, &property);)
        if (box_is(&property, type))
            return property.body;
    return (Bytes){0};
}
