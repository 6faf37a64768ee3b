#include "codec/bmp/bmp_codec.h"
#include "codec/bmp/header.h"
#include "core/bytes.h"

extern const ImageFormat format_png;

static bool sniff(Bytes start)
{
    return bytes_start_with(start, LITERAL("BM"));
}

static bool probe_file(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    BmpHeader header;
    if (!bmp_read_header(probe->file, &header, err))
        return false;
    probe->shape = header.shape;
    probe->decode_memory = header.has_runs ? shape_pixels(header.shape) : 0;
    probe->colour = header.colour;
    probe->colour.has_profile = header.profile.size > 0;
    probe->metadata_size = header.profile.size;
    if (options->keeps_samples && header.depth <= 8)
        probe->stored = stored_indices(&header.palette, header.depth, false);
    int bits = 0;
    for (size_t i = 0; i < COUNT(header.masks); i++)
        bits = max_int(bits, __builtin_popcount(header.masks[i]));
    probe->is_scaled = bits > 8;
    if (probe->is_scaled)
        warnings_add(warnings, "%d-bit samples scaled to 8 bits", bits);
    if (header.lacks_profile)
        warnings_add(warnings, "the colour profile is not within the file, and was left out");
    return header.profile.size <= MAX_METADATA_BYTES || metadata_over_limit(err);
}

static bool read_description(const Probe *probe, unsigned keep, Metadata *metadata,
                             Warnings *warnings, Error *err)
{
    (void)keep, (void)warnings;
    BmpHeader header;
    if (!bmp_read_header(probe->file, &header, err))
        return false;
    metadata->density = header.density;
    return buffer_append_bytes(&metadata->profile, header.profile, err);
}

const ImageFormat format_bmp = {
    .name = "BMP",
    .suffixes = {".bmp"},
    .written_as = &format_png,
    .costs = {.decode_per_sample = 1},
    .sniff = sniff,
    .probe = probe_file,
    .read_metadata = read_description,
    .decoder = &bmp_decoder,
};
