#include "codec/tiff/layout.h"

static int long_field(const TiffFile *file, uint32_t tag)
{
    uint32_t value = 0;
    libtiff.TIFFGetFieldDefaulted(file->tiff, tag, &value);
    return (int)min_size(value, INT32_MAX);
}

static bool unsupported(Error *err, const char *what)
{
    return error_set(err, ERR_INPUT, "TIFF with %s is not supported", what);
}

static bool read_sample_format(const TiffFile *file, TiffLayout *layout, Error *err)
{
    int format = tiff_short_field(file, TIFFTAG_SAMPLEFORMAT);
    int depth = layout->depth = tiff_short_field(file, TIFFTAG_BITSPERSAMPLE);
    bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    layout->is_float = format == SAMPLEFORMAT_IEEEFP;
    if (!is_unsigned && !layout->is_float)
        return unsupported(err, "signed or complex samples");
    if (depth == 32 || (is_unsigned && depth >= 1 && depth <= 16))
        return true;
    return error_set(err, ERR_INPUT, "TIFF with %d-bit%s samples is not supported", depth,
                     layout->is_float ? " floating-point" : "");
}

/* libtiff calls a picture gray if it cannot read its palette. */
static int photometric_of(const TiffFile *file, const TiffLayout *layout)
{
    IfdEntry given = ifd_find(&file->tags, file->directory, TIFFTAG_PHOTOMETRIC);
    if (ifd_number(&file->tags, given, 0) == PHOTOMETRIC_PALETTE && layout->samples < 3)
        return PHOTOMETRIC_PALETTE;
    uint16_t photometric = layout->samples >= 3 ? PHOTOMETRIC_RGB
                           : layout->depth == 1 ? PHOTOMETRIC_MINISWHITE
                                                : PHOTOMETRIC_MINISBLACK;
    libtiff.TIFFGetField(file->tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    return photometric;
}

static void make_gray_palette(TiffLayout *layout)
{
    int white = max_int((1 << layout->depth) - 1, 1);
    layout->palette.count = white + 1;
    for (int i = 0; i <= white; i++)
        layout->palette.colours[layout->zero_is_white ? white - i : i][0] =
            (uint8_t)((i * 255 + white / 2) / white);
}

/* Its values should have 16 bits, but some programs write 8. */
static bool read_palette(const TiffFile *file, TiffLayout *layout, Error *err)
{
    const uint16_t *maps[3];
    if (layout->depth > 8)
        return unsupported(err, "a palette of over 256 colours");
    if (!libtiff.TIFFGetField(file->tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]))
        return error_set(err, ERR_INPUT, "damaged TIFF: it has no palette");
    if (!maps[0] || !maps[1] || !maps[2])
        return error_out_of_memory(err);
    int count = layout->palette.count = 1 << layout->depth, shift = 0;
    for (int i = 0; i < count; i++)
        shift = (maps[0][i] | maps[1][i] | maps[2][i]) > 255 ? 8 : shift;
    for (int i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            layout->palette.colours[i][channel] = (uint8_t)(maps[channel][i] >> shift);
    return true;
}

static bool ask_for_rgb(TiffFile *file, TiffLayout *layout, Error *err)
{
    if (layout->depth != 8 || layout->samples != 3)
        return unsupported(err, "YCbCr in other than three samples of 8 bits");
    layout->comes_as_rgba =
        layout->has_planes || tiff_short_field(file, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG;
    return layout->comes_as_rgba ||
           libtiff.TIFFSetField(file->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) ||
           tiff_explain(file, err);
}

static bool read_model(TiffFile *file, TiffLayout *layout, Error *err)
{
    int photometric = photometric_of(file, layout);
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
        layout->model = MODEL_GRAY;
        layout->zero_is_white = photometric == PHOTOMETRIC_MINISWHITE;
        if (layout->depth <= 8)
            make_gray_palette(layout);
        return true;
    case PHOTOMETRIC_PALETTE:
        layout->model = MODEL_PALETTE;
        return read_palette(file, layout, err);
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
        layout->model = MODEL_RGB;
        return photometric == PHOTOMETRIC_RGB || ask_for_rgb(file, layout, err);
    case PHOTOMETRIC_SEPARATED:
        layout->model = MODEL_CMYK;
        return tiff_short_field(file, TIFFTAG_INKSET) == INKSET_CMYK ||
               unsupported(err, "inks other than CMYK");
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return unsupported(err, "Lab colours");
    default:
        return error_set(err, ERR_INPUT, "TIFF with photometric interpretation %d is not supported",
                         photometric);
    }
}

/* OpenCV and others add alpha without a tag that says so. libtiff hides that the tag is missing. */
static int kind_of_extra(const IfdFile *file, IfdEntry kinds, int index, int count)
{
    if (!kinds.at && count == 1)
        return EXTRASAMPLE_UNASSALPHA;
    return (int)min_size((size_t)ifd_number(file, kinds, (size_t)index), UINT16_MAX);
}

static bool choose_samples(const TiffFile *file, TiffLayout *layout, Error *err)
{
    int colours = layout->model == MODEL_CMYK ? 4 : layout->model == MODEL_RGB ? 3 : 1;
    if (layout->samples < colours)
        return error_set(err, ERR_INPUT, "damaged TIFF: too few samples for its colours");
    for (; layout->used_count < colours; layout->used_count++)
        layout->used[layout->used_count] = layout->used_count;
    layout->shape.channels = layout->model == MODEL_GRAY ? 1 : 3;

    IfdEntry kinds = ifd_find(&file->tags, file->directory, TIFFTAG_EXTRASAMPLES);
    for (int i = 0, extras = layout->samples - colours; i < extras; i++) {
        int kind = kind_of_extra(&file->tags, kinds, i, extras);
        if (kind == EXTRASAMPLE_ASSOCALPHA || kind == EXTRASAMPLE_UNASSALPHA) {
            layout->is_premultiplied =
                kind == EXTRASAMPLE_ASSOCALPHA && layout->model != MODEL_PALETTE;
            layout->used[layout->used_count++] = colours + i;
            layout->shape.channels++;
            break;
        }
    }
    return true;
}

static bool is_deflate(int coding)
{
    return coding == COMPRESSION_ADOBE_DEFLATE || coding == COMPRESSION_DEFLATE;
}

static bool has_reversed_bits(const TiffFile *file)
{
    return tiff_short_field(file, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB;
}

/* Some of libtiff's decoders hold a block of their own, or JPEG's coefficients for one. It copies
 * coded data whose bits have to be reversed. */
static size_t library_memory(const TiffFile *file, const TiffLayout *layout)
{
    enum { FIXED_BYTES = 1 << 20, FAX_BYTES_A_COLUMN = 16, COPIES = 3 };
    int coding = tiff_short_field(file, TIFFTAG_COMPRESSION);
    bool streams =
        coding <= COMPRESSION_LZW || coding == COMPRESSION_PACKBITS || is_deflate(coding);
    size_t block = size_mul(packed_row_size(layout->block_width, layout->depth * layout->samples),
                            (size_t)layout->block_height);
    size_t copy = has_reversed_bits(file) ? file->bytes.size : 0;
    return size_add(streams && !layout->comes_as_rgba ? 0 : size_mul(block, COPIES),
                    FIXED_BYTES + FAX_BYTES_A_COLUMN * (size_t)layout->block_width + copy);
}

static bool read_blocks(const TiffFile *file, TiffLayout *layout, Error *err)
{
    /* Writers may pad a lone strip to its stated rows, and inflating needs room for all of them. */
    enum { MOST_PADDING = 512 };
    Shape shape = layout->shape;
    layout->is_inflated_here = is_deflate(tiff_short_field(file, TIFFTAG_COMPRESSION)) &&
                               !layout->comes_as_rgba && !has_reversed_bits(file);
    int rows = long_field(file, TIFFTAG_ROWSPERSTRIP);
    if (!layout->is_inflated_here || rows - shape.height > MOST_PADDING)
        rows = min_int(rows, shape.height);
    layout->is_tiled = libtiff.TIFFIsTiled(file->tiff);
    layout->block_width = layout->is_tiled ? long_field(file, TIFFTAG_TILEWIDTH) : shape.width;
    layout->block_height = layout->is_tiled ? long_field(file, TIFFTAG_TILELENGTH) : rows;
    if (!shape.width || !shape.height || !layout->block_width || !layout->block_height)
        return error_set(err, ERR_INPUT, "damaged TIFF: a width or a height is 0");
    layout->library_memory = library_memory(file, layout);
    if (layout->comes_as_rgba) {
        layout->has_planes = false;
        layout->samples = 4;
        layout->block_width = shape.width;
    }
    layout->block_stride = packed_row_size(
        layout->block_width, layout->depth * (layout->has_planes ? 1 : layout->samples));
    layout->block_size = size_mul(layout->block_stride, (size_t)layout->block_height);
    return true;
}

bool tiff_open_layout(TiffFile *file, Bytes bytes, size_t directory, TiffLayout *layout, Error *err)
{
    if (!tiff_open_page(file, bytes, directory, err))
        return false;
    *layout = (TiffLayout){
        .shape = {long_field(file, TIFFTAG_IMAGEWIDTH), long_field(file, TIFFTAG_IMAGELENGTH), 0},
        .samples = tiff_short_field(file, TIFFTAG_SAMPLESPERPIXEL),
        .has_planes = tiff_short_field(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
    int compression = tiff_short_field(file, TIFFTAG_COMPRESSION);
    if (!libtiff.TIFFIsCODECConfigured((uint16_t)compression))
        return error_set(err, ERR_INPUT, "TIFF with compression %d is not supported", compression);
    if (long_field(file, TIFFTAG_IMAGEDEPTH) > 1)
        return unsupported(err, "a volume of slices");
    return read_sample_format(file, layout, err) && read_model(file, layout, err) &&
           choose_samples(file, layout, err) && read_blocks(file, layout, err);
}
