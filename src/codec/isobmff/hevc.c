/* The box is defined in ISO/IEC 14496-15, and the sequence parameter set in ITU-T H.265. */
#include "codec/isobmff/hevc.h"

#include "codec/isobmff/bits.h"
#include "codec/isobmff/box.h"

static int read_exp_golomb(Bits *bits)
{
    enum { LONGEST = 29 };
    int zeros = 0;
    while (zeros < LONGEST && !read_bits(bits, 1))
        zeros++;
    return (int)((1U << zeros) - 1 + read_bits(bits, zeros));
}

/* A 3 after two zeros is there only to keep them from looking like a start code. */
static size_t unescape(Bytes unit, uint8_t *out, size_t room)
{
    size_t size = 0;
    for (size_t i = 0; i < unit.size && size < room; i++)
        if (i < 2 || unit.data[i] != 3 || unit.data[i - 1] || unit.data[i - 2])
            out[size++] = unit.data[i];
    return size;
}

static void skip_profiles(Bits *bits, int sub_layers)
{
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8, MOST_LAYERS = 8 };
    bits->position += PROFILE_BITS + LEVEL_BITS;
    size_t more = sub_layers ? 2 * (size_t)(MOST_LAYERS - sub_layers) : 0;
    for (int i = 0; i < sub_layers; i++) {
        more += read_bits(bits, 1) ? PROFILE_BITS : 0;
        more += read_bits(bits, 1) ? LEVEL_BITS : 0;
    }
    bits->position += more;
}

static void skip_exp_golombs(Bits *bits, int count)
{
    for (; count > 0; count--)
        read_exp_golomb(bits);
}

static void skip_scaling_lists(Bits *bits)
{
    enum { SIZES = 4, MATRICES = 6 };
    static const int numbers[SIZES] = {16, 64, 65, 65};
    for (int size = 0; size < SIZES; size++)
        for (int matrix = 0; matrix < MATRICES; matrix += size == SIZES - 1 ? 3 : 1)
            skip_exp_golombs(bits, read_bits(bits, 1) ? numbers[size] : 1);
}

/* A short-term set lists its pictures, or says which of the set before it has too. */
static void skip_reference_sets(Bits *bits)
{
    enum { MOST_SETS = 64, MOST_PICTURES = 32 };
    int pictures = 0;
    for (int set = 0, sets = min_int(read_exp_golomb(bits), MOST_SETS); set < sets; set++) {
        if (set > 0 && read_bits(bits, 1)) {
            bits->position++;
            read_exp_golomb(bits);
            int candidates = pictures + 1;
            for (pictures = 0; candidates > 0; candidates--)
                pictures += read_bits(bits, 1) ? 1 : (int)read_bits(bits, 1);
            continue;
        }
        int earlier = read_exp_golomb(bits);
        pictures = min_int(earlier + read_exp_golomb(bits), MOST_PICTURES);
        for (int i = 0; i < pictures; i++, bits->position++)
            read_exp_golomb(bits);
    }
}

/* All that lies between the picture's size and the video usability information. */
static void skip_coding_tools(Bits *bits, int sub_layers)
{
    enum { WINDOW = 4, DEPTHS = 2, BUFFERING = 3, BLOCK_SIZES = 6, PCM_DEPTH_BITS = 8 };
    skip_exp_golombs(bits, read_bits(bits, 1) ? WINDOW + DEPTHS : DEPTHS);
    size_t order_bits = 4 + (size_t)read_exp_golomb(bits);
    skip_exp_golombs(bits, BUFFERING * (read_bits(bits, 1) ? sub_layers + 1 : 1) + BLOCK_SIZES);
    bool scales = read_bits(bits, 1);
    if (scales && read_bits(bits, 1))
        skip_scaling_lists(bits);
    bits->position += 2; /* asymmetric partitions, and adaptive offsets */
    if (read_bits(bits, 1)) {
        bits->position += PCM_DEPTH_BITS;
        skip_exp_golombs(bits, 2);
        bits->position++;
    }
    skip_reference_sets(bits);
    if (read_bits(bits, 1)) /* long-term references */
        bits->position += (size_t)read_exp_golomb(bits) * (order_bits + 1);
    bits->position += 2; /* temporal prediction, and strong smoothing */
}

static CodePoints read_usability(Bits *bits)
{
    enum { OWN_ASPECT = 255, OWN_ASPECT_BITS = 32, VIDEO_FORMAT_BITS = 3 };
    if (read_bits(bits, 1) && read_bits(bits, 8) == OWN_ASPECT)
        bits->position += OWN_ASPECT_BITS;
    if (read_bits(bits, 1)) /* overscan */
        bits->position++;
    if (!read_bits(bits, 1))
        return (CodePoints){0};
    bits->position += VIDEO_FORMAT_BITS;
    CodePoints colour = {.narrow_range = !read_bits(bits, 1)};
    colour.given = read_bits(bits, 1);
    colour.primaries = (int)read_bits(bits, 8);
    colour.transfer = (int)read_bits(bits, 8);
    return colour;
}

static void note_sequence(Bytes unit, HevcConfiguration *configuration)
{
    enum { SUB_LAYERS_AT = 20, FULL_CHROMA = 3 };
    uint8_t start[2048]; /* has room for scaling lists */
    Bits bits = {{start, unescape(unit, start, sizeof start)}, SUB_LAYERS_AT};
    int sub_layers = (int)read_bits(&bits, 3);
    bits.position++;
    skip_profiles(&bits, sub_layers);
    read_exp_golomb(&bits); /* its id */
    if (read_exp_golomb(&bits) == FULL_CHROMA)
        bits.position++;
    configuration->width = max_int(configuration->width, read_exp_golomb(&bits));
    configuration->height = max_int(configuration->height, read_exp_golomb(&bits));
    if (configuration->colour.given)
        return;
    skip_coding_tools(&bits, sub_layers);
    if (read_bits(&bits, 1))
        configuration->colour = read_usability(&bits);
}

HevcConfiguration hevc_configuration(Bytes body)
{
    enum { CHROMA_AT = 16, DEPTH_AT = 17, ARRAYS_AT = 22, SEQUENCE_PARAMETERS = 33 };
    /* A file could make each of its tiles lead to one very long list. */
    enum { MOST_UNITS = 64 };
    if (body.size <= ARRAYS_AT)
        return (HevcConfiguration){0};
    HevcConfiguration configuration = {.depth = 8 + (body.data[DEPTH_AT] & 7),
                                       .chroma_format = body.data[CHROMA_AT] & 3};
    Fields fields = {.rest = bytes_after(body, ARRAYS_AT)};
    int units = 0;
    for (uint64_t arrays = fields_number(&fields, 1); arrays > 0; arrays--) {
        fields_number(&fields, 1); /* a type, which each unit repeats */
        for (uint64_t left = fields_number(&fields, 2); left > 0 && units++ < MOST_UNITS; left--) {
            Bytes unit = fields_bytes(&fields, (size_t)fields_number(&fields, 2));
            /* Other layers than the base are not decoded, and have another syntax. */
            if (unit.size >= 2 && unit.data[0] == SEQUENCE_PARAMETERS << 1 && unit.data[1] < 8)
                note_sequence(unit, &configuration);
        }
    }
    return configuration;
}
