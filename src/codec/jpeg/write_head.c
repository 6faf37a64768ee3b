#include "codec/jpeg/write_head.h"

#include "codec/jpeg/jpeg_tables.h"
#include "codec/jpeg/scan_script.h"
#include "codec/jpeg/segments.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/xmp.h"
#include "core/byte_order.h"

const MetadataRoom jpeg_metadata_room = {
    .exif = MAX_PAYLOAD - sizeof "Exif\0",
    .xmp = MAX_PAYLOAD - sizeof XMP_NAMESPACE,
    .extended_xmp = SIZE_MAX,
    .photoshop = SIZE_MAX,
    .comment = MAX_PAYLOAD,
};

/* JFIF must say something, so it says that pixels are square. */
static const Density no_density = {DENSITY_ASPECT, 1, 1};

static bool fits_jfif(Density density)
{
    return density.x && density.y && density.x <= UINT16_MAX && density.y <= UINT16_MAX;
}

static Density jfif_density(Density density)
{
    if (density.unit == DENSITY_PER_METRE) {
        /* Whole dots an inch are what people set, unless only centimetres give it back exactly. */
        Density inches = density_in_unit(density, DENSITY_PER_INCH);
        bool from_inches = density_in_unit(inches, DENSITY_PER_METRE).x == density.x;
        bool from_centimetres = density.x % 100 == 0 && density.y % 100 == 0;
        density = from_centimetres && !from_inches
                      ? density_in_unit(density, DENSITY_PER_CENTIMETRE)
                      : inches;
    }
    if (!fits_jfif(density))
        density = density_in_unit(density, DENSITY_PER_CENTIMETRE);
    return fits_jfif(density) ? density : no_density;
}

static bool append_jfif(Buffer *out, Density density, Error *err)
{
    density = density.x ? jfif_density(density) : no_density;
    uint8_t body[9] = {1, 1, (uint8_t)density.unit}; /* version 1.01, and no thumbnail */
    store_be16(body + 3, density.x);
    store_be16(body + 5, density.y);
    return segment_append(out, MARKER_APP0, JFIF_ID, (Bytes){body, sizeof body}, err);
}

static bool append_extended_xmp(Buffer *out, const Metadata *metadata, Error *err)
{
    enum {
        GUID_AT = 35,
        SIZE_AT = GUID_AT + XMP_GUID_SIZE,
        OFFSET_AT = SIZE_AT + 4,
        HEAD_SIZE = OFFSET_AT + 4
    };
    const Buffer *whole = &metadata->extended_xmp;
    Bytes guid = xmp_extension_guid(buffer_bytes(&metadata->xmp));
    if (guid.size == 0)
        return true;
    uint8_t head[HEAD_SIZE];
    memcpy(head, EXTENDED_XMP_ID.data, GUID_AT);
    memcpy(head + GUID_AT, guid.data, XMP_GUID_SIZE);
    store_be32(head + SIZE_AT, (uint32_t)whole->size);
    for (size_t offset = 0; offset < whole->size; offset += MAX_PAYLOAD - HEAD_SIZE) {
        store_be32(head + OFFSET_AT, (uint32_t)offset);
        Bytes part = {whole->data + offset,
                      min_size(whole->size - offset, MAX_PAYLOAD - HEAD_SIZE)};
        if (!segment_append(out, MARKER_APP1, (Bytes){head, HEAD_SIZE}, part, err))
            return false;
    }
    return true;
}

static bool append_profile(Buffer *out, const Buffer *profile, Warnings *warnings, Error *err)
{
    enum { NUMBER_AT = 12, COUNT_AT, HEAD_SIZE, PART_SIZE = MAX_PAYLOAD - HEAD_SIZE };
    if (profile->size > (size_t)PART_SIZE * MAX_PROFILE_PARTS) {
        warn_of_too_large(warnings, "colour profile", "JPEG");
        return true;
    }
    uint8_t head[HEAD_SIZE] = {[COUNT_AT] = (uint8_t)ceil_div((int)profile->size, PART_SIZE)};
    memcpy(head, PROFILE_ID.data, NUMBER_AT);
    for (size_t offset = 0; offset < profile->size; offset += PART_SIZE) {
        head[NUMBER_AT]++;
        Bytes part = {profile->data + offset, min_size(profile->size - offset, PART_SIZE)};
        if (!segment_append(out, MARKER_APP2, (Bytes){head, HEAD_SIZE}, part, err))
            return false;
    }
    return true;
}

static bool append_text(Buffer *out, const Metadata *metadata, Error *err)
{
    if (metadata->texts.size)
        return buffer_append_bytes(out, buffer_bytes(&metadata->texts), err);
    return segments_append(out, MARKER_COM, (Bytes){0}, buffer_bytes(&metadata->comment), err);
}

bool jpeg_append_metadata(Buffer *out, const Metadata *metadata, Warnings *warnings, Error *err)
{
    return append_jfif(out, metadata->density, err) &&
           segments_append(out, MARKER_APP1, EXIF_LABEL, buffer_bytes(&metadata->exif), err) &&
           segments_append(out, MARKER_APP1, XMP_ID, buffer_bytes(&metadata->xmp), err) &&
           append_extended_xmp(out, metadata, err) &&
           append_profile(out, &metadata->profile, warnings, err) &&
           segments_append(out, MARKER_APP13, PHOTOSHOP_ID, buffer_bytes(&metadata->photoshop),
                           err) &&
           buffer_append_bytes(out, buffer_bytes(&metadata->unknown), err) &&
           append_text(out, metadata, err);
}

static bool append_table(Buffer *out, int marker, int slot, Bytes table, Error *err)
{
    uint8_t head = (uint8_t)slot;
    return segment_append(out, marker, (Bytes){&head, 1}, table, err);
}

static bool append_frame_header(Buffer *out, Shape shape, const Encoding *encoding, Error *err)
{
    int marker = encoding->kind == ENCODING_PROGRESSIVE_JPEG ? MARKER_SOF2 : MARKER_SOF0;
    bool subsample = shape.channels > 1 && encoding->subsample;
    uint8_t head[6] = {8, [5] = (uint8_t)shape.channels};
    store_be16(head + 1, (unsigned)shape.height);
    store_be16(head + 3, (unsigned)shape.width);
    /* Each component's identifier, factors and quantisers. */
    const uint8_t components[3][3] = {{1, subsample ? 0x22 : 0x11, 0}, {2, 0x11, 1}, {3, 0x11, 1}};
    Bytes used = {(const uint8_t *)components, (size_t)shape.channels * sizeof components[0]};
    return segment_append(out, marker, (Bytes){head, sizeof head}, used, err);
}

static bool open_standard_scan(Buffer *out, int components, Error *err)
{
    for (int chroma = 0; chroma <= (components > 1); chroma++)
        if (!append_table(out, MARKER_DHT, chroma, jpeg_standard_dc(chroma), err) ||
            !append_table(out, MARKER_DHT, AC_FLAG | chroma, jpeg_standard_ac(chroma), err))
            return false;
    uint8_t header[MAX_SCAN_HEADER];
    size_t size = write_scan_header(header, scan_script(false, components).scans[0], components);
    return buffer_append_bytes(out, (Bytes){header, size}, err);
}

bool jpeg_append_headers(Buffer *out, Shape shape, const Encoding *encoding, Error *err)
{
    for (int chroma = 0; chroma <= (shape.channels > 1); chroma++) {
        uint8_t quantisers[64];
        jpeg_standard_quantisers(encoding->quality, chroma, quantisers);
        if (!append_table(out, MARKER_DQT, chroma, (Bytes){quantisers, sizeof quantisers}, err))
            return false;
    }
    if (!append_frame_header(out, shape, encoding, err))
        return false;
    return encoding->kind != ENCODING_BASELINE_JPEG || open_standard_scan(out, shape.channels, err);
}
