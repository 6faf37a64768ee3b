#include "codec/metadata/photoshop.h"

#include <math.h>

#include "codec/metadata/iptc.h"
#include "core/byte_order.h"
#include "core/bytes.h"

enum {
    RESOURCE_CAPTION = 0x03f0,
    RESOURCE_WORK_PATH = 0x0401,
    RESOURCE_IPTC = 0x0404,
    RESOURCE_OLD_THUMBNAIL = 0x0409,
    RESOURCE_COPYRIGHT_FLAG = 0x040a,
    RESOURCE_URL = 0x040b,
    RESOURCE_THUMBNAIL = 0x040c,
    RESOURCE_FIRST_PATH = 0x07d0,
    RESOURCE_LAST_PATH = 0x0bb6,
    RESOURCE_CLIPPING_PATH_NAME = 0x0bb7,
};

typedef struct {
    unsigned id; /* 0 for another program's */
    size_t data_at, data_size;
    size_t size; /* of the whole, with its padding */
} Resource;

static bool read_resource(Bytes rest, Resource *resource)
{
    enum { ID_AT = 4, NAME_AT = 6 };
    if (rest.size <= NAME_AT)
        return false;
    size_t size_at = NAME_AT + round_up(1 + (size_t)rest.data[NAME_AT], 2);
    if (size_at + 4 > rest.size)
        return false;
    resource->id = bytes_start_with(rest, LITERAL("8BIM")) ? load_be16(rest.data + ID_AT) : 0;
    resource->data_at = size_at + 4;
    resource->data_size = load_be32(rest.data + size_at);
    size_t end = size_add(resource->data_at, resource->data_size);
    if (end > rest.size)
        return false;
    resource->size = min_size(round_up(end, 2), rest.size);
    return true;
}

static bool is_path(unsigned id)
{
    return id == RESOURCE_WORK_PATH || (id >= RESOURCE_FIRST_PATH && id <= RESOURCE_LAST_PATH);
}

/* A point is its y and its x, as fractions of the sides with 24 bits after the binary point. */
static void move_point(uint8_t *point, const Mapping *mapping)
{
    const double one = 1 << 24;
    double y = (int32_t)load_be32(point) / one, x = (int32_t)load_be32(point + 4) / one;
    mapping_move_fractions(mapping, &x, &y);
    store_be32(point, (uint32_t)(int32_t)fmin(fmax(round(y * one), INT32_MIN), INT32_MAX));
    store_be32(point + 4, (uint32_t)(int32_t)fmin(fmax(round(x * one), INT32_MIN), INT32_MAX));
}

/* A path is a row of records. Four of their kinds are a knot, with a control point on each side. */
static void move_path(uint8_t *path, size_t size, const Mapping *mapping)
{
    enum { RECORD_SIZE = 26, POINTS_AT = 2, POINT_SIZE = 8 };
    for (size_t at = 0; at + RECORD_SIZE <= size; at += RECORD_SIZE) {
        unsigned kind = load_be16(path + at);
        if (kind == 1 || kind == 2 || kind == 4 || kind == 5)
            for (size_t point = POINTS_AT; point < RECORD_SIZE; point += POINT_SIZE)
                move_point(path + at + point, mapping);
    }
}

/* Edits a resource other than the IPTC, and says whether it stays. */
static bool edit_resource(uint8_t *data, const Resource *resource, const MetadataEdits *edits)
{
    unsigned id = resource->id;
    edits->omissions->preview |= id == RESOURCE_THUMBNAIL || id == RESOURCE_OLD_THUMBNAIL;
    bool is_note = id == RESOURCE_CAPTION || id == RESOURCE_URL || id == RESOURCE_COPYRIGHT_FLAG;
    bool says_something = is_note && resource->data_size && data[0];
    if (!(edits->keep & KEEP_TEXT))
        return says_something && id == RESOURCE_COPYRIGHT_FLAG && (edits->keep & KEEP_COPYRIGHT);
    if (!says_something && !is_path(id) && id != RESOURCE_CLIPPING_PATH_NAME)
        return false;
    if (!edits->in_place) {
        if (keeps_whole(edits->keep, KEEP_ALL))
            omit(edits->omissions, "Photoshop's path or note", "only --in-place keeps it");
        return false;
    }
    if (is_path(id) && !mapping_keeps_frame(&edits->stored))
        move_path(data, resource->data_size, &edits->stored);
    return true;
}

/* Returns the resource's new size, or 0 if nothing is left. */
static size_t cut_to_excerpt(uint8_t *whole, const Resource *resource, unsigned keep)
{
    uint8_t *data = whole + resource->data_at;
    size_t size = iptc_excerpt(data, resource->data_size, keep);
    store_be32(data - sizeof(uint32_t), (uint32_t)size);
    size_t padded = min_size(round_up(size, 2), resource->size - resource->data_at);
    memset(data + size, 0, padded - size);
    return size ? resource->data_at + padded : 0;
}

void photoshop_rewrite(Buffer *resources, const MetadataEdits *edits)
{
    Bytes all = buffer_bytes(resources), iptc = {0};
    size_t at = 0;
    resources->size = 0;
    for (Resource resource; read_resource(bytes_after(all, at), &resource); at += resource.size) {
        uint8_t *whole = resources->data + at, *to = resources->data + resources->size;
        size_t size = resource.size;
        if (resource.id == RESOURCE_IPTC) {
            if (!(edits->keep & KEEP_TEXT))
                size = cut_to_excerpt(whole, &resource, edits->keep);
            if (bytes_equal(iptc, (Bytes){whole, size}))
                continue;
            iptc = (Bytes){to, size};
        } else if (!edit_resource(whole + resource.data_at, &resource, edits)) {
            continue;
        }
        memmove(to, whole, size);
        resources->size += size;
    }
    if (!bytes_are_zero(bytes_after(all, at)))
        omit_damaged(edits->omissions, "IPTC or another Photoshop resource");
}

Bytes photoshop_iptc(Bytes resources)
{
    for (Resource resource; read_resource(resources, &resource);
         resources = bytes_after(resources, resource.size))
        if (resource.id == RESOURCE_IPTC)
            return (Bytes){resources.data + resource.data_at, resource.data_size};
    return (Bytes){0};
}

bool photoshop_append_iptc(Buffer *resources, Bytes iptc, Error *err)
{
    enum { ID_AT = 4, SIZE_AT = 8 }; /* with an empty name between them */
    uint8_t heading[SIZE_AT + sizeof(uint32_t)] = "8BIM";
    store_be16(heading + ID_AT, RESOURCE_IPTC);
    store_be32(heading + SIZE_AT, (uint32_t)iptc.size);
    return buffer_append(resources, heading, sizeof heading, err) &&
           buffer_append_bytes(resources, iptc, err) &&
           buffer_append(resources, "", iptc.size % 2, err);
}
