/* From a page's tags to Metadata. */
#include <math.h>
#include <tiff.h>

#include "codec/metadata/photoshop.h"
#include "codec/tiff/chain.h"
#include "codec/tiff/tags.h"
#include "codec/tiff/tiff_codec.h"
#include "codec/tiff/trailer.h"

typedef struct {
    IfdFile file;
    size_t page;
    Metadata *metadata;
} TagReader;

static IfdEntry find(const TagReader *reader, unsigned tag)
{
    return ifd_find(&reader->file, reader->page, tag);
}

static double number(const TagReader *reader, unsigned tag)
{
    return ifd_number(&reader->file, find(reader, tag), 0);
}

/* Fractions such as 118.11 to the centimetre are kept as so many to the metre. */
static Density read_density(const TagReader *reader)
{
    double x = number(reader, TIFFTAG_XRESOLUTION), y = number(reader, TIFFTAG_YRESOLUTION);
    double unit = number(reader, TIFFTAG_RESOLUTIONUNIT), scale = 1;
    Density density = {.unit = unit == RESUNIT_NONE         ? DENSITY_ASPECT
                               : unit == RESUNIT_CENTIMETER ? DENSITY_PER_CENTIMETRE
                                                            : DENSITY_PER_INCH};
    if (x != round(x) || y != round(y)) {
        scale = density.unit == DENSITY_PER_INCH ? 100 / 2.54 : 100;
        density.unit = density.unit == DENSITY_ASPECT ? DENSITY_ASPECT : DENSITY_PER_METRE;
    }
    density.x = (uint32_t)fmin(round(x * scale), INT32_MAX);
    density.y = (uint32_t)fmin(round(y * scale), INT32_MAX);
    bool says_nothing = !density.x || !density.y || (density.unit == DENSITY_ASPECT && x == y);
    return says_nothing ? (Density){0} : density;
}

static Bytes part(const TagReader *reader, unsigned tag, const char *name)
{
    IfdEntry entry = find(reader, tag);
    if (entry.at && !entry.value.at)
        omit_damaged(&reader->metadata->omissions, name);
    return ifd_value(&reader->file, entry);
}

static bool read_exif(const TagReader *reader, unsigned keep, Error *err)
{
    Metadata *metadata = reader->metadata;
    ExifFields exif;
    exif_gather(&reader->file, reader->page, &exif);
    if (exif.lacks_some && keeps_whole(keep, KEEP_EXIF))
        omit(&metadata->omissions, "EXIF in part", "some entries cannot be read or moved");
    if (exif.is_geo_tiff && (keep & KEEP_GPS))
        omit(&metadata->omissions, "GeoTIFF position", "it ties the old pixels to a map");
    bool big_endian = reader->file.big_endian;
    return exif.top.count == 0 ||
           (buffer_append_bytes(&metadata->exif, ifd_header(big_endian), err) &&
            exif_append(&exif, big_endian, &metadata->exif, err));
}

/* IPTC has a tag of its own, which counts first. Photoshop writes a copy among its resources. */
static bool read_photoshop(const TagReader *reader, Error *err)
{
    Buffer *out = &reader->metadata->photoshop;
    Bytes resources = part(reader, TIFFTAG_PHOTOSHOP, "Photoshop data");
    Bytes iptc = part(reader, TIFFTAG_RICHTIFFIPTC, "IPTC"), copy = photoshop_iptc(resources);
    bool is_copied = bytes_start_with(iptc, copy) && bytes_are_zero(bytes_after(iptc, copy.size));
    return (!iptc.size || is_copied || photoshop_append_iptc(out, iptc, err)) &&
           buffer_append_bytes(out, resources, err);
}

static bool has_previews(const TagReader *reader, const Probe *probe)
{
    TiffChain chain = {0};
    Error unheeded;
    if (probe->page.index == 0)
        chain_survey(probe->file, &chain, &unheeded);
    return chain.has_copies || find(reader, TIFFTAG_SUBIFD).at;
}

bool tiff_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err)
{
    TagReader reader = {.page = probe->page.at, .metadata = metadata};
    ifd_open_tiff(probe->file, &reader.file);
    metadata->density = read_density(&reader);
    metadata->omissions.preview = has_previews(&reader, probe);
    if (probe->page.index == 0 && keeps_whole(keep, KEEP_ALL))
        warn_of_trailer(warnings, tiff_trailer(probe->file));
    IfdEntry profile = find(&reader, TIFFTAG_ICCPROFILE);
    if (profile.at && !profile.value.at)
        warn_of_damaged(warnings, "colour profile");
    return buffer_append_bytes(&metadata->profile, ifd_value(&reader.file, profile), err) &&
           (!(keep & KEEP_EXIF) || read_exif(&reader, keep, err)) &&
           (!(keep & KEEP_XMP) ||
            buffer_append_bytes(&metadata->xmp, part(&reader, TIFFTAG_XMLPACKET, "XMP"), err)) &&
           (!(keep & (KEEP_TEXT | KEEP_COPYRIGHT | KEEP_DATE)) || read_photoshop(&reader, err));
}
