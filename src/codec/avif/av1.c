/* The syntax is that of the AV1 specification, section 5, for the reduced still-picture header. */
#include "codec/avif/av1.h"

#include "codec/isobmff/bits.h"
#include "codec/isobmff/box.h"

typedef struct {
    bool is_reduced, may_upscale;
    unsigned columns, rows;         /* of superblocks */
    int least_across, least_in_all; /* how often the tiles have to double, to be small enough */
} Sequence;

static int doublings_to_reach(unsigned start, unsigned wanted)
{
    int count = 0;
    while (start << count < wanted)
        count++;
    return count;
}

static Sequence read_sequence(Bytes unit)
{
    enum { REDUCED_AT = 4, LEVEL_BITS = 5, INTRA_TOOL_BITS = 2 };
    enum { WIDEST_TILE = 4096, LARGEST_TILE = 4096 * 2304 };
    Bits bits = {unit, REDUCED_AT};
    Sequence sequence = {.is_reduced = read_bits(&bits, 1)};
    bits.position += LEVEL_BITS;
    int width_bits = (int)read_bits(&bits, 4) + 1, height_bits = (int)read_bits(&bits, 4) + 1;
    unsigned last_x = read_bits(&bits, width_bits), last_y = read_bits(&bits, height_bits);
    unsigned block = read_bits(&bits, 1) ? 128 : 64;
    sequence.columns = last_x / block + 1;
    sequence.rows = last_y / block + 1;
    sequence.least_across = doublings_to_reach(WIDEST_TILE / block, sequence.columns);
    sequence.least_in_all =
        doublings_to_reach(LARGEST_TILE / (block * block), sequence.columns * sequence.rows);
    bits.position += INTRA_TOOL_BITS;
    sequence.may_upscale = read_bits(&bits, 1);
    return sequence;
}

/* Each set bit doubles the tiles along a side, until there are as many as blocks, or 64. */
static int read_doublings(Bits *bits, unsigned blocks, int least)
{
    enum { MOST_TILES = 64 };
    int count = least;
    while (1U << count < min_size(blocks, MOST_TILES) && read_bits(bits, 1))
        count++;
    return count;
}

static bool has_no_quantiser(const Sequence *sequence, Bytes unit)
{
    enum { RENDER_SIZE_BITS = 32, TILE_SIZE_BITS = 2 };
    Bits bits = {unit, 1};
    bool is_screen = read_bits(&bits, 1);
    bits.position += is_screen;
    if (sequence->may_upscale && read_bits(&bits, 1))
        return false;
    if (read_bits(&bits, 1))
        bits.position += RENDER_SIZE_BITS;
    bits.position += is_screen;
    if (!read_bits(&bits, 1)) /* tiles of uneven sizes */
        return false;
    int across = read_doublings(&bits, sequence->columns, sequence->least_across);
    int down = read_doublings(&bits, sequence->rows, max_int(sequence->least_in_all - across, 0));
    if (across + down > 0)
        bits.position += (size_t)(across + down) + TILE_SIZE_BITS;
    return read_bits(&bits, 8) == 0;
}

static size_t read_leb128(Fields *fields)
{
    uint64_t value = 0, byte = 0x80;
    for (int shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
        byte = fields_number(fields, 1);
        value |= (byte & 0x7f) << shift;
    }
    return (size_t)value;
}

bool av1_is_lossless(Bytes units)
{
    enum { SEQUENCE_HEADER = 1, FRAME_HEADER = 3, FRAME = 6, HAS_SIZE = 2, HAS_EXTENSION = 4 };
    Sequence sequence = {0};
    for (Fields fields = {.rest = units}; fields.rest.size && !fields.ran_out;) {
        unsigned head = (unsigned)fields_number(&fields, 1), type = head >> 3;
        if (head & HAS_EXTENSION)
            fields_number(&fields, 1);
        size_t size = head & HAS_SIZE ? read_leb128(&fields) : fields.rest.size;
        Bytes unit = fields_bytes(&fields, size);
        if (type == SEQUENCE_HEADER)
            sequence = read_sequence(unit);
        else if (type == FRAME || type == FRAME_HEADER)
            return sequence.is_reduced && unit.size && has_no_quantiser(&sequence, unit);
    }
    return false;
}
