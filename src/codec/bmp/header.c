#include "codec/bmp/header.h"

#include "core/byte_order.h"
#include "core/bytes.h"

enum { DATA_OFFSET_AT = 10, FILE_HEADER_SIZE = 14 };

/* The info header follows the file header, and its size tells its version. Each version adds
 * fields to the one before, except that the first has narrower ones. */
enum { CORE_SIZE = 12, OS2_SHORT_SIZE = 16, V1_SIZE = 40, V2_SIZE = 52, V3_SIZE = 56 };
enum { OS2_SIZE = 64, V4_SIZE = 108, V5_SIZE = 124 };
enum { CORE_WIDTH_AT = 4, CORE_HEIGHT_AT = 6, CORE_DEPTH_AT = 10 };
enum { WIDTH_AT = 4, HEIGHT_AT = 8, DEPTH_AT = 14, COMPRESSION_AT = 16, X_DENSITY_AT = 24 };
enum { Y_DENSITY_AT = 28, COLOUR_COUNT_AT = 32, MASKS_AT = 40, ALPHA_MASK_AT = 52 };
enum {
    COLOUR_SPACE_AT = 56,
    ENDPOINTS_AT = 60,
    GREEN_GAMMA_AT = 100,
    PROFILE_AT = 112,
    PROFILE_SIZE_AT = 116
};

enum { BI_RGB, BI_RLE8, BI_RLE4, BI_BITFIELDS, BI_JPEG, BI_PNG, BI_ALPHABITFIELDS };
enum { CALIBRATED = 0, PROFILE_EMBEDDED = 0x4d424544, PROFILE_LINKED = 0x4c494e4b };

static bool damaged(Error *err, const char *cause)
{
    return error_set(err, ERR_INPUT, "damaged BMP: %s", cause);
}

static bool ends_early(Error *err)
{
    return error_set(err, ERR_INPUT, "truncated BMP: the file ends within its header");
}

/* 0 where this version has no such field. */
static uint32_t field(Bytes info, size_t at)
{
    return at + sizeof(uint32_t) <= info.size ? load_le32(info.data + at) : 0;
}

static bool is_known_size(size_t size)
{
    return size == CORE_SIZE || size == OS2_SHORT_SIZE || size == V1_SIZE || size == V2_SIZE ||
           size == V3_SIZE || size == OS2_SIZE || size == V4_SIZE || size == V5_SIZE;
}

static bool read_size(Bytes info, BmpHeader *header, Error *err)
{
    bool is_core = info.size == CORE_SIZE;
    int width = (int)(is_core ? load_le16(info.data + CORE_WIDTH_AT) : field(info, WIDTH_AT));
    int height = (int)(is_core ? load_le16(info.data + CORE_HEIGHT_AT) : field(info, HEIGHT_AT));
    if (width <= 0 || height == 0 || height == INT32_MIN)
        return damaged(err, "its width or height is impossible");
    header->is_top_down = height < 0;
    header->shape = (Shape){width, height < 0 ? -height : height, 3};
    int depth = (int)load_le16(info.data + (is_core ? CORE_DEPTH_AT : DEPTH_AT));
    header->depth = depth;
    header->stride = round_up(packed_row_size(width, depth), sizeof(uint32_t));
    return true;
}

static bool check_coding(Bytes info, int depth, Error *err)
{
    uint32_t compression = field(info, COMPRESSION_AT);
    if (info.size == OS2_SIZE && compression >= BI_BITFIELDS)
        return error_set(err, ERR_INPUT, "BMP with OS/2's own compression is not supported");
    if (compression == BI_JPEG || compression == BI_PNG)
        return error_set(err, ERR_INPUT, "BMP that wraps a JPEG or a PNG is not supported");
    bool has_masks = depth == 16 || depth == 32;
    bool is_plain =
        has_masks || depth == 1 || depth == 2 || depth == 4 || depth == 8 || depth == 24;
    if ((compression == BI_RGB && is_plain) || (compression == BI_RLE8 && depth == 8) ||
        (compression == BI_RLE4 && depth == 4) ||
        ((compression == BI_BITFIELDS || compression == BI_ALPHABITFIELDS) && has_masks))
        return true;
    return error_set(err, ERR_INPUT, "BMP with %d bits a pixel and compression %u is not supported",
                     depth, compression);
}

static size_t entry_size_of(Bytes info)
{
    return info.size == CORE_SIZE ? 3 : 4;
}

/* Some writers leave the rows' offset at 0, or forget the palette in it. The rows then follow the
 * palette or the masks. */
static size_t find_rows(Bytes file, Bytes info, int depth)
{
    size_t stated = load_le32(file.data + DATA_OFFSET_AT), table_at = FILE_HEADER_SIZE + info.size;
    if (stated != 0 && stated != table_at)
        return stated;
    if (depth <= 8) {
        size_t count = field(info, COLOUR_COUNT_AT);
        return size_add(table_at,
                        size_mul(count ? count : (size_t)1 << depth, entry_size_of(info)));
    }
    bool masks_follow = info.size == V1_SIZE && field(info, COMPRESSION_AT) == BI_BITFIELDS;
    return masks_follow ? FILE_HEADER_SIZE + V2_SIZE : table_at;
}

/* `table` is all that lies between the header and the rows. Places beyond it are black. */
static bool read_palette(Bytes info, Bytes table, BmpHeader *header, Error *err)
{
    size_t entry_size = entry_size_of(info), count = field(info, COLOUR_COUNT_AT);
    size_t room = min_size((size_t)1 << header->depth, table.size / entry_size);
    Palette *palette = &header->palette;
    palette->count = (int)(count ? min_size(count, room) : room);
    for (int i = 0; i < palette->count; i++)
        for (int channel = 0; channel < 3; channel++)
            palette->colours[i][channel] = table.data[(size_t)i * entry_size + 2 - (size_t)channel];
    header->shape.channels = palette_is_gray(palette) ? 1 : 3;
    return palette->count > 0 || damaged(err, "it has no palette");
}

/* Many programs name an alpha channel and leave it at zero, and browsers then show no alpha. */
static bool uses_alpha(const BmpHeader *header)
{
    size_t size = (size_t)header->depth / 8;
    for (int y = 0, rows = header->masks[3] ? bmp_whole_rows(header) : 0; y < rows; y++) {
        const uint8_t *pixel = header->data.data + (size_t)y * header->stride;
        for (int x = 0; x < header->shape.width; x++, pixel += size)
            if ((size == 2 ? load_le16(pixel) : load_le32(pixel)) & header->masks[3])
                return true;
    }
    return false;
}

/* In the first version the masks follow the header, where later ones have them inside it. */
static bool read_masks(Bytes info, Bytes table, BmpHeader *header, Error *err)
{
    static const uint32_t of_16_bits[] = {0x7c00, 0x3e0, 0x1f},
                          of_more[] = {0xff0000, 0xff00, 0xff};
    uint32_t compression = field(info, COMPRESSION_AT), *masks = header->masks;
    size_t given = compression == BI_ALPHABITFIELDS ? V3_SIZE : V2_SIZE;
    if (compression == BI_RGB) {
        memcpy(masks, header->depth == 16 ? of_16_bits : of_more, sizeof of_more);
        if (header->depth == 32 && info.size >= V4_SIZE)
            masks[3] = field(info, ALPHA_MASK_AT) == 0xff000000 ? 0xff000000 : 0;
    } else {
        info.size = min_size(max_size(info.size, given), info.size + table.size);
        for (size_t i = 0; i < COUNT(header->masks); i++)
            masks[i] = field(info, MASKS_AT + i * sizeof *masks);
    }
    for (size_t i = 0; i < COUNT(header->masks); i++)
        if ((masks[i] + (masks[i] & -masks[i])) & masks[i])
            return damaged(err, "a channel's bits are not side by side");
    header->shape.channels = uses_alpha(header) ? 4 : 3;
    return masks[0] || masks[1] || masks[2] || damaged(err, "it has no bits for its colours");
}

/* An endpoint is a primary's X, Y and Z. */
static Chromaticity read_endpoint(Bytes info, size_t index)
{
    size_t at = ENDPOINTS_AT + index * 3 * sizeof(uint32_t);
    double x = field(info, at), y = field(info, at + 4), sum = x + y + field(info, at + 8);
    return sum > 0 ? chromaticity_of(x / sum, y / sum) : (Chromaticity){0};
}

/* Most programs that call a picture calibrated leave these fields at zero. */
static ColourTags read_calibration(Bytes info)
{
    enum { GAMMA_UNIT = 1 << 16 };
    ColourTags tags = {0};
    uint32_t power = field(info, GREEN_GAMMA_AT);
    if (power >= GAMMA_UNIT)
        tags.gamma = (uint32_t)((uint64_t)COLOUR_UNIT * GAMMA_UNIT / power);
    if (field(info, ENDPOINTS_AT))
        tags.primaries = (Primaries){D65, read_endpoint(info, 0), read_endpoint(info, 1),
                                     read_endpoint(info, 2)};
    return tags;
}

static void read_description(Bytes info, Bytes onwards, BmpHeader *header)
{
    uint32_t x = field(info, X_DENSITY_AT), y = field(info, Y_DENSITY_AT);
    if (x && y && x <= INT32_MAX && y <= INT32_MAX)
        header->density = (Density){DENSITY_PER_METRE, x, y};
    if (info.size >= V4_SIZE && field(info, COLOUR_SPACE_AT) == CALIBRATED)
        header->colour = read_calibration(info);
    uint32_t space = info.size == V5_SIZE ? field(info, COLOUR_SPACE_AT) : 0;
    Bytes profile = bytes_after(onwards, field(info, PROFILE_AT));
    size_t size = field(info, PROFILE_SIZE_AT);
    if (space == PROFILE_EMBEDDED && size <= profile.size)
        header->profile = (Bytes){profile.data, size};
    else
        header->lacks_profile = space == PROFILE_EMBEDDED || space == PROFILE_LINKED;
}

bool bmp_read_header(Bytes file, BmpHeader *header, Error *err)
{
    *header = (BmpHeader){0};
    Bytes onwards = bytes_after(file, FILE_HEADER_SIZE);
    if (onwards.size < CORE_SIZE)
        return ends_early(err);
    Bytes info = {onwards.data, load_le32(onwards.data)};
    size_t table_at = FILE_HEADER_SIZE + info.size;
    if (!is_known_size(info.size))
        return damaged(err, "its header is of no known kind");
    if (table_at > file.size)
        return ends_early(err);
    if (!read_size(info, header, err) || !check_coding(info, header->depth, err))
        return false;
    size_t data_at = find_rows(file, info, header->depth);
    if (data_at < table_at)
        return damaged(err, "its rows start within its header");
    if (data_at > file.size)
        return ends_early(err);

    Bytes table = {file.data + table_at, data_at - table_at};
    header->data = bytes_after(file, data_at);
    header->has_runs = header->depth <= 8 && field(info, COMPRESSION_AT) != BI_RGB;
    read_description(info, onwards, header);
    return header->depth <= 8 ? read_palette(info, table, header, err)
                              : read_masks(info, table, header, err);
}

int bmp_whole_rows(const BmpHeader *header)
{
    size_t padding = header->stride - packed_row_size(header->shape.width, header->depth);
    return (int)min_size((header->data.size + padding) / header->stride,
                         (size_t)header->shape.height);
}
