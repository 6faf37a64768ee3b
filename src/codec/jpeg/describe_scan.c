/* Decides which files the GPU may try. Whatever libjpeg-turbo would refuse or warn of stays with
 * it, so that neither verdict nor warnings depend on who decodes. */
#include "codec/jpeg/header.h"
#include "codec/jpeg/jpeg_tables.h"

enum { MAX_DC_SYMBOL = 15, STANDARD_SLOTS = 2 };

static bool is_valid_code(HuffmanSpec table)
{
    if (table.size <= CODE_LENGTHS)
        return false;
    int unused = 1; /* words of the current length */
    for (int i = 0; i < CODE_LENGTHS; i++) {
        unused = 2 * unused - table.data[i];
        if (unused < 1)
            return false;
    }
    return true;
}

static bool has_only_dc_symbols(HuffmanSpec table)
{
    for (size_t i = CODE_LENGTHS; i < table.size; i++)
        if (table.data[i] > MAX_DC_SYMBOL)
            return false;
    return true;
}

/* Motion JPEG leaves the standard tables out. */
static HuffmanSpec table_in(const HuffmanSpec slots[TABLE_SLOTS], int slot,
                            HuffmanSpec (*standard)(int))
{
    if (slot >= TABLE_SLOTS)
        return (HuffmanSpec){0};
    return slots[slot].size == 0 && slot < STANDARD_SLOTS ? standard(slot) : slots[slot];
}

static bool describe_component(const JpegHeader *header, const ScanHeader *first, int index,
                               JpegScan *scan)
{
    const Component *component = &header->components[index];
    if (first->components[index].id != component->id || component->quantiser_slot >= TABLE_SLOTS)
        return false;
    scan->quantisers[index] = header->quantisers[component->quantiser_slot];
    if (!scan->quantisers[index])
        return false;

    HuffmanSpec dc = table_in(header->dc, first->components[index].dc_slot, jpeg_standard_dc);
    HuffmanSpec ac = table_in(header->ac, first->components[index].ac_slot, jpeg_standard_ac);
    if (index == 2)
        return bytes_equal(dc, scan->dc[1]) && bytes_equal(ac, scan->ac[1]);
    scan->dc[index] = dc;
    scan->ac[index] = ac;
    return is_valid_code(dc) && has_only_dc_symbols(dc) && is_valid_code(ac);
}

static bool describe_colour_layout(const Component components[3], JpegScan *scan)
{
    const Component *luma = &components[0], *blue = &components[1], *red = &components[2];
    scan->h_factor = luma->h_factor;
    scan->v_factor = luma->v_factor;
    bool distinct = luma->id != blue->id && luma->id != red->id && blue->id != red->id;
    bool single_chroma = blue->h_factor * blue->v_factor * red->h_factor * red->v_factor == 1;
    return distinct && single_chroma && luma->h_factor <= 2 && luma->v_factor <= luma->h_factor;
}

bool jpeg_describe_scan(const JpegHeader *header, const ScanHeader *first, Bytes data,
                        JpegScan *scan)
{
    int count = header->component_count;
    if (header->irregular || header->progressive || header->arithmetic)
        return false;
    if (data.size == 0 || data.size > MAX_SCAN_BYTES)
        return false;
    if (count > 3 || first->component_count != count)
        return false;
    if (first->first != 0 || first->last != BLOCK_SIZE - 1 || first->high_bit || first->low_bit)
        return false;

    /* A lone component's factors mean nothing. */
    *scan = (JpegScan){.width = header->width,
                       .height = header->height,
                       .components = count,
                       .h_factor = 1,
                       .v_factor = 1,
                       .restart_interval = header->restart_interval,
                       .data = data};
    if (count == 3 && !describe_colour_layout(header->components, scan))
        return false;
    for (int i = 0; i < count; i++)
        if (!describe_component(header, first, i, scan))
            return false;
    if (count == 1) {
        scan->dc[1] = scan->dc[0];
        scan->ac[1] = scan->ac[0];
    }
    return true;
}
