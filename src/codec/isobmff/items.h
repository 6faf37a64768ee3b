/* The items of a HEIF file (ISO/IEC 23008-12): its pictures, their tiles and their metadata. Four
 * boxes each tell something of every item, and this joins them. */
#pragma once

#include "codec/isobmff/box.h"
#include "core/buffer.h"

typedef struct HeifItem HeifItem;

struct HeifItem {
    uint32_t id;
    Bytes type;
    Bytes content_type; /* of a "mime" item */
    bool is_packed;     /* its content is compressed */

    Bytes data; /* empty unless it lies whole and in one piece in the file */
    bool is_cut, ends_in_zeros;

    Bytes associations; /* the numbers of its properties */
    size_t association_size;

    const HeifItem *part_of;      /* the grid, or other derived picture, that is made from it */
    const HeifItem *auxiliary_to; /* as alpha, a depth map or a gain map */
    bool is_thumbnail, is_premultiplied;
    bool describes_primary, describes_other; /* metadata that does neither is the whole file's */
};

/* All zeros is empty. It borrows the file. */
typedef struct {
    HeifItem *items; /* by id */
    size_t count;
    const HeifItem *primary; /* or NULL */
    Buffer properties;       /* of IsoBox */
} HeifItems;

/* `meta` is the body of that box. The table is to be freed even on failure. */
bool heif_items_read(Bytes file, Bytes meta, HeifItems *table, Error *err);
void heif_items_free(HeifItems *table);

/* Gives an item's properties in their order. `*index` starts at 0. */
bool heif_next_property(const HeifItems *table, const HeifItem *item, size_t *index,
                        IsoBox *property);
/* The body of its first property of a type; empty if there is none. */
Bytes heif_property(const HeifItems *table, const HeifItem *item, const char *type);
