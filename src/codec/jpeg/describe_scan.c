#include "codec/jpeg/describe_scan.h"

#include "codec/jpeg/jpeg_tables.h"

enum { MAX_DC_SYMBOL = 15, STANDARD_SLOTS = 2, MAX_LOW_BIT = 13 };

static bool is_valid_code(HuffmanSpec table)
{
    if (table.size <= MAX_CODE_BITS)
        return false;
    int unused = 1; /* words of the current length */
    for (int i = 0; i < MAX_CODE_BITS; i++) {
        unused = 2 * unused - table.data[i];
        if (unused < 1)
            return false;
    }
    return true;
}

static bool has_only_dc_symbols(HuffmanSpec table)
{
    for (size_t i = MAX_CODE_BITS; i < table.size; i++)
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
    if (first->components[index].id != header->components[index].id)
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

/* Fills in what sequential and progressive files have in common. */
static bool describe_frame(const JpegHeader *header, Bytes data, JpegScan *scan)
{
    int count = header->component_count;
    if (header->irregular || header->arithmetic || count > 3)
        return false;
    if (data.size == 0 || data.size > MAX_SCAN_BYTES)
        return false;

    /* A lone component's factors mean nothing. */
    *scan = (JpegScan){.width = header->width,
                       .height = header->height,
                       .components = count,
                       .h_factor = 1,
                       .v_factor = 1,
                       .data = data};
    for (int i = 0; i < count; i++) {
        int slot = header->components[i].quantiser_slot;
        if (slot >= TABLE_SLOTS || !header->quantisers[slot])
            return false;
        scan->quantisers[i] = header->quantisers[slot];
    }
    return count == 1 || describe_colour_layout(header->components, scan);
}

bool jpeg_describe_scan(const JpegHeader *header, const ScanHeader *first, Bytes data,
                        JpegScan *scan)
{
    int count = header->component_count;
    if (header->progressive || first->component_count != count)
        return false;
    if (first->first != 0 || first->last != BLOCK_SIZE - 1 || first->high_bit || first->low_bit)
        return false;
    if (!describe_frame(header, data, scan))
        return false;
    scan->restart_interval = header->restart_interval;
    for (int i = 0; i < count; i++)
        if (!describe_component(header, first, i, scan))
            return false;
    if (count == 1) {
        scan->dc[1] = scan->dc[0];
        scan->ac[1] = scan->ac[0];
    }
    return true;
}

static bool is_valid_band(const ScanHeader *scan)
{
    if (scan->low_bit > MAX_LOW_BIT || (scan->high_bit && scan->high_bit != scan->low_bit + 1))
        return false;
    if (scan->first == 0)
        return scan->last == 0;
    return scan->first <= scan->last && scan->last < BLOCK_SIZE && scan->component_count == 1;
}

/* The scan's components have to be neighbours in the frame, and in its order. */
static bool find_components(const JpegHeader *header, const ScanHeader *scan, ProgressiveScan *out)
{
    int first = 0, count = scan->component_count;
    while (first < header->component_count &&
           header->components[first].id != scan->components[0].id)
        first++;
    if (first + count > header->component_count)
        return false;
    for (int i = 1; i < count; i++)
        if (header->components[first + i].id != scan->components[i].id)
            return false;
    out->first_component = (uint8_t)first;
    out->component_count = (uint8_t)count;
    return true;
}

static bool find_codes(const JpegHeader *header, const ScanHeader *scan, ProgressiveScan *out)
{
    bool is_dc = scan->first == 0;
    if (is_dc && scan->high_bit)
        return true;
    for (int i = 0; i < scan->component_count; i++) {
        int slot = is_dc ? scan->components[i].dc_slot : scan->components[i].ac_slot;
        if (slot >= TABLE_SLOTS)
            return false;
        HuffmanSpec code = out->codes[i] = is_dc ? header->dc[slot] : header->ac[slot];
        if (!is_valid_code(code) || (is_dc && !has_only_dc_symbols(code)))
            return false;
    }
    return true;
}

/* Checks that each coefficient of the band goes on where it was left, and finds the scan's round.
 */
static bool continue_band(Progression *progression, int high_bit, ProgressiveScan *scan)
{
    int first = scan->first_component, end = first + scan->component_count;
    for (int c = first; c < end; c++) {
        if (scan->first > 0 && !progression->coefficients[c][0].is_begun)
            return false;
        for (int k = scan->first; k <= scan->last; k++) {
            CoefficientState known = progression->coefficients[c][k];
            if (known.is_begun != (high_bit > 0) || known.low_bit != high_bit)
                return false;
            scan->round = (uint8_t)max_int(scan->round, known.round + known.is_begun);
        }
    }
    for (int c = first; c < end; c++)
        for (int k = scan->first; k <= scan->last; k++)
            progression->coefficients[c][k] = (CoefficientState){true, scan->low_bit, scan->round};
    return true;
}

static bool add_scan(Progression *progression, const JpegSegment *segment, size_t coded_size)
{
    const JpegHeader *header = &progression->header;
    JpegScan *file = progression->scan;
    ScanHeader scan;
    if (file->progressive_count == MAX_PROGRESSIVE_SCANS ||
        !jpeg_parse_scan_header(segment->payload, &scan) || !is_valid_band(&scan))
        return false;
    if (scan.first > 0 && scan.high_bit && coded_size > MAX_REFINEMENT_BYTES)
        return false;

    ProgressiveScan *out = &file->progressive[file->progressive_count++];
    *out = (ProgressiveScan){
        .first = (uint8_t)scan.first,
        .last = (uint8_t)scan.last,
        .low_bit = (uint8_t)scan.low_bit,
        .restart_interval = (uint16_t)header->restart_interval,
        .at = (uint32_t)(segment->whole.data + segment->whole.size - file->data.data),
        .size = (uint32_t)coded_size + MARKER_SIZE};
    return find_components(header, &scan, out) && find_codes(header, &scan, out) &&
           continue_band(progression, scan.high_bit, out);
}

void progression_start(Progression *progression, const JpegHeader *header, Bytes data,
                       JpegScan *scan)
{
    *progression =
        (Progression){.header = *header,
                      .scan = scan,
                      .is_regular = header->progressive && describe_frame(header, data, scan),
                      .next = header->first_scan.whole.data};
}

void progression_add(Progression *progression, const JpegSegment *segment, size_t coded_size)
{
    int marker = segment->marker;
    if (!progression->is_regular || segment->whole.data != progression->next)
        progression->is_regular = false;
    else if (marker == MARKER_SOS)
        progression->is_regular = add_scan(progression, segment, coded_size);
    else
        progression->is_regular = (marker == MARKER_DHT || marker == MARKER_DRI) &&
                                  jpeg_parse_table(&progression->header, segment);
    progression->next = segment->whole.data + segment->whole.size + coded_size;
}

bool progression_finish(const Progression *progression, const JpegSegment *end)
{
    if (!progression->is_regular || end->marker != MARKER_EOI ||
        end->whole.data != progression->next)
        return false;
    for (int c = 0; c < progression->header.component_count; c++)
        for (int k = 0; k < BLOCK_SIZE; k++)
            if (!progression->coefficients[c][k].is_begun ||
                progression->coefficients[c][k].low_bit)
                return false;
    return true;
}
