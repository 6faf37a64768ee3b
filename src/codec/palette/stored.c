#include "codec/palette/stored.h"

#include <string.h>

enum { ALPHA = 3, OPAQUE = 255 };

StoredSamples stored_indices(const Palette *palette, int depth, bool has_alpha)
{
    StoredSamples stored = {.depth = depth, .samples = 1, .palette = *palette};
    for (int i = 0; !has_alpha && i < palette->count; i++)
        stored.palette.colours[i][ALPHA] = OPAQUE;
    return stored;
}

Palette palette_of_indices(void)
{
    Palette palette = {.count = MAX_COLOURS};
    for (int i = 0; i < MAX_COLOURS; i++)
        palette.colours[i][0] = (uint8_t)i;
    return palette;
}

bool stored_start(StoredPicture *picture, const StoredSamples *stored, Shape shape, Error *err)
{
    Shape packed = shape;
    if (stored->depth < 8)
        packed.width = (int)packed_row_size(shape.width, stored->depth);
    size_t stride = (size_t)shape_row_bytes(packed);
    if (!buffer_reset(&picture->bytes, size_mul(stride, (size_t)shape.height), err))
        return false;
    picture->packed = (Image){picture->bytes.data, stride, packed};
    picture->indexed = (IndexedPicture){.width = shape.width,
                                        .height = shape.height,
                                        .depth = stored->depth,
                                        .palette = stored->palette,
                                        .rows = picture->bytes.data,
                                        .stride = stride};
    picture->next_row = 0;
    return true;
}

/* A file may not use an index that its palette lacks, as one that `pad` has brought. */
static void grow_palette(Palette *palette, const uint8_t *indices, int count)
{
    int largest = 0;
    for (int x = 0; x < count; x++)
        largest = max_int(largest, indices[x]);
    for (; palette->count <= largest; palette->count++)
        memcpy(palette->colours[palette->count], (uint8_t[]){0, 0, 0, OPAQUE}, 4);
}

void stored_add_rows(StoredPicture *picture, const Image *rows)
{
    IndexedPicture *indexed = &picture->indexed;
    for (int y = 0; y < rows->shape.height; y++) {
        const uint8_t *row = image_row(rows, y);
        uint8_t *to = image_row(&picture->packed, picture->next_row++);
        if (indexed->palette.count > 0 && indexed->palette.count < 1 << indexed->depth)
            grow_palette(&indexed->palette, row, indexed->width);
        if (indexed->depth < 8)
            pack_indices(row, indexed->width, indexed->depth, to);
        else
            memcpy(to, row, picture->packed.stride);
    }
}
