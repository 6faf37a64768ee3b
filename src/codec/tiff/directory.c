#include "codec/tiff/directory.h"

#include <tiff.h>

#include "codec/metadata/exif_tags.h"
#include "codec/metadata/photoshop.h"
#include "codec/tiff/tags.h"

/* For all values but the strips' offsets and sizes. The palette takes most of it. */
enum { VALUES_SIZE = 4096 };

typedef struct {
    TiffOutput *output;
    IfdFields *fields;
} TagWriter;

/* A fraction is two numbers. */
static Bytes store_numbers(TiffOutput *output, unsigned type, const uint32_t *numbers, size_t count)
{
    uint8_t *start = output->values.data + output->values.size;
    size_t size = type == IFD_SHORT ? sizeof(uint16_t) : sizeof(uint32_t);
    for (size_t i = 0; i < count; i++)
        ifd_store(start + i * size, size, numbers[i], output->big_endian);
    output->values.size += count * size;
    return (Bytes){start, count * size};
}

static void add_numbers(const TagWriter *writer, unsigned tag, unsigned type,
                        const uint32_t *numbers, size_t count)
{
    ifd_add(writer->fields, tag, type, store_numbers(writer->output, type, numbers, count));
}

static void add_number(const TagWriter *writer, unsigned tag, unsigned type, uint32_t number)
{
    add_numbers(writer, tag, type, &number, 1);
}

static void add_places(const TagWriter *writer, size_t start, Bytes sizes)
{
    const uint32_t *size = (const uint32_t *)sizes.data;
    size_t count = sizes.size / sizeof *size;
    add_numbers(writer, TIFFTAG_STRIPBYTECOUNTS, IFD_LONG, size, count);
    Buffer *values = &writer->output->values;
    ifd_add(writer->fields, TIFFTAG_STRIPOFFSETS, IFD_LONG,
            (Bytes){values->data + values->size, sizes.size});
    for (size_t i = 0; i < count; start += size[i++], values->size += sizeof *size)
        ifd_store(values->data + values->size, sizeof *size, start, writer->output->big_endian);
}

/* All the reds, then the greens and the blues, in 16 bits. */
static void add_palette(const TagWriter *writer, const Palette *palette, int depth)
{
    uint32_t levels[3 * MAX_COLOURS] = {0};
    for (int channel = 0; channel < 3; channel++)
        for (int i = 0; i < palette->count; i++)
            levels[(channel << depth) + i] = palette->colours[i][channel] * (UINT16_MAX / 255U);
    add_numbers(writer, TIFFTAG_COLORMAP, IFD_SHORT, levels, (size_t)3 << depth);
}

static void add_coding(const TagWriter *writer, const Strips *strips)
{
    uint32_t depth = (uint32_t)strips->depth, depths[] = {depth, depth, depth, depth};
    add_number(writer, TIFFTAG_IMAGEWIDTH, IFD_LONG, (uint32_t)strips->width);
    add_number(writer, TIFFTAG_IMAGELENGTH, IFD_LONG, (uint32_t)strips->height);
    add_numbers(writer, TIFFTAG_BITSPERSAMPLE, IFD_SHORT, depths, (size_t)strips->samples);
    add_number(writer, TIFFTAG_COMPRESSION, IFD_SHORT, strips->compression);
    add_number(writer, TIFFTAG_PHOTOMETRIC, IFD_SHORT, strips->photometric);
    add_number(writer, TIFFTAG_SAMPLESPERPIXEL, IFD_SHORT, (uint32_t)strips->samples);
    add_number(writer, TIFFTAG_ROWSPERSTRIP, IFD_LONG, (uint32_t)strips->rows_per_strip);
    add_number(writer, TIFFTAG_PLANARCONFIG, IFD_SHORT, PLANARCONFIG_CONTIG);
    if (strips->predictor != PREDICTOR_NONE)
        add_number(writer, TIFFTAG_PREDICTOR, IFD_SHORT, strips->predictor);
    if (has_alpha(strips->samples))
        add_number(writer, TIFFTAG_EXTRASAMPLES, IFD_SHORT, EXTRASAMPLE_UNASSALPHA);
    if (strips->palette)
        add_palette(writer, strips->palette, strips->depth);
}

/* TIFF has no metres, and what came in metres was mostly a whole number to the inch. */
static void add_density(const TagWriter *writer, Density density)
{
    static const uint32_t units[] = {[DENSITY_ASPECT] = RESUNIT_NONE,
                                     [DENSITY_PER_INCH] = RESUNIT_INCH,
                                     [DENSITY_PER_CENTIMETRE] = RESUNIT_CENTIMETER,
                                     [DENSITY_PER_METRE] = RESUNIT_CENTIMETER};
    Density in_inches = density_in_unit(density, DENSITY_PER_INCH);
    Density back = density_in_unit(in_inches, density.unit);
    if (density.unit == DENSITY_PER_METRE && back.x == density.x && back.y == density.y)
        density = in_inches;
    uint32_t divisor = density.unit == DENSITY_PER_METRE ? 100 : 1;
    add_numbers(writer, TIFFTAG_XRESOLUTION, IFD_RATIONAL, (uint32_t[]){density.x, divisor}, 2);
    add_numbers(writer, TIFFTAG_YRESOLUTION, IFD_RATIONAL, (uint32_t[]){density.y, divisor}, 2);
    add_number(writer, TIFFTAG_RESOLUTIONUNIT, IFD_SHORT, units[density.unit]);
}

static void add_part(const TagWriter *writer, unsigned tag, unsigned type, Bytes part)
{
    if (part.size)
        ifd_add(writer->fields, tag, type, part);
}

static void add_description(const TagWriter *writer, Page page, const Metadata *metadata)
{
    if (page.count > 1) {
        add_number(writer, TIFFTAG_SUBFILETYPE, IFD_LONG, FILETYPE_PAGE);
        add_numbers(writer, TIFFTAG_PAGENUMBER, IFD_SHORT,
                    (uint32_t[]){(uint32_t)page.index, (uint32_t)page.count}, 2);
    }
    if (metadata->density.x && metadata->density.y)
        add_density(writer, metadata->density);
    Bytes resources = buffer_bytes(&metadata->photoshop);
    add_part(writer, TIFFTAG_ICCPROFILE, IFD_UNDEFINED, buffer_bytes(&metadata->profile));
    add_part(writer, TIFFTAG_XMLPACKET, IFD_BYTE, buffer_bytes(&metadata->xmp));
    add_part(writer, TIFFTAG_PHOTOSHOP, IFD_BYTE, resources);
    add_part(writer, TIFFTAG_RICHTIFFIPTC, IFD_UNDEFINED, photoshop_iptc(resources));
}

/* EXIF lets the picture's size be short or long, but libtiff takes only the latter. */
static void restate_size(TiffOutput *output, IfdFields *photo, const Strips *strips)
{
    for (IfdField *field = photo->list; field < photo->list + photo->count; field++) {
        if (field->tag != EXIF_PIXEL_WIDTH && field->tag != EXIF_PIXEL_HEIGHT)
            continue;
        uint32_t side = (uint32_t)(field->tag == EXIF_PIXEL_WIDTH ? strips->width : strips->height);
        field->type = IFD_LONG;
        field->value = store_numbers(output, IFD_LONG, &side, 1);
    }
}

bool directory_start_file(TiffOutput *output, bool big_endian, Error *err)
{
    output->bytes.size = 0;
    output->big_endian = big_endian;
    output->link_at = IFD_HEADER_SIZE - IFD_LINK_SIZE;
    return buffer_append_bytes(&output->bytes, ifd_header(big_endian), err);
}

static bool append_and_link(TiffOutput *output, const ExifFields *tags, Error *err)
{
    Buffer *file = &output->bytes;
    size_t at = round_up(file->size, 2);
    if (!buffer_append(file, "", at - file->size, err) ||
        !exif_append(tags, output->big_endian, file, err))
        return false;
    if (file->size > UINT32_MAX)
        return error_set(err, ERR_OUTPUT, "it would be over the 4 GB that a TIFF can hold");
    ifd_store(file->data + output->link_at, IFD_LINK_SIZE, at, output->big_endian);
    output->link_at = ifd_entry_offset(at, tags->top.count);
    return true;
}

bool directory_write(TiffOutput *output, const Strips *strips, Bytes sizes, Page page,
                     const Metadata *metadata, Error *err)
{
    output->values.size = 0;
    if (!buffer_reserve(&output->values, VALUES_SIZE + 2 * sizes.size, err))
        return false;
    IfdFile exif;
    ExifFields tags;
    size_t top = ifd_open(buffer_bytes(&metadata->exif), &exif);
    exif_gather(&exif, top, &tags);
    if (tags.lacks_some)
        warnings_add(metadata->omissions.warnings,
                     "EXIF entries that cannot be moved were left out");
    TagWriter writer = {output, &tags.top};
    restate_size(output, &tags.photo, strips);
    add_coding(&writer, strips);
    add_places(&writer, strips->start, sizes);
    add_description(&writer, page, metadata);
    return append_and_link(output, &tags, err);
}
