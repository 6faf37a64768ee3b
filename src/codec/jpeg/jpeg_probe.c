#include "codec/jpeg/describe_scan.h"
#include "codec/metadata/exif.h"
#include "codec/picture_size.h"
#include "codec/sniff.h"

/* libjpeg-turbo's tables, and its rows for each column of each component. */
enum { DECODER_FIXED_MEMORY = 128 << 10, DECODER_ROWS = 64 };

/* The same choice as libjpeg's. */
static JpegColour colour_of(const JpegHeader *header)
{
    const Component *components = header->components;
    if (header->component_count == 1)
        return JPEG_GRAY;
    if (header->component_count == 4)
        return header->has_adobe && header->adobe_transform != 0 ? JPEG_YCCK : JPEG_CMYK;
    if (header->has_jfif)
        return JPEG_YCBCR;
    if (header->has_adobe)
        return header->adobe_transform == 0 ? JPEG_RGB : JPEG_YCBCR;
    bool named_rgb = components[0].id == 'R' && components[1].id == 'G' && components[2].id == 'B';
    return named_rgb ? JPEG_RGB : JPEG_YCBCR;
}

/* A file of several scans is held whole, as coefficients. */
static size_t coefficient_memory(const JpegHeader *header)
{
    int h_max = 1, v_max = 1, blocks_in_mcu = 0;
    for (int i = 0; i < header->component_count; i++) {
        const Component *component = &header->components[i];
        h_max = max_int(h_max, component->h_factor);
        v_max = max_int(v_max, component->v_factor);
        blocks_in_mcu += component->h_factor * component->v_factor;
    }
    size_t mcus = (size_t)ceil_div(header->width, BLOCK_SIDE * h_max) *
                  (size_t)ceil_div(header->height, BLOCK_SIDE * v_max);
    return size_mul(mcus, (size_t)blocks_in_mcu * BLOCK_SIZE * sizeof(int16_t));
}

/* What the scans so far hold of each component. */
typedef struct {
    bool begun[MAX_COMPONENTS_READ];
    uint64_t finished[MAX_COMPONENTS_READ]; /* a bit for each coefficient */
} Coverage;

static uint64_t finished_by(const JpegHeader *header, const ScanHeader *scan)
{
    if (!header->progressive)
        return UINT64_MAX;
    if (scan->low_bit != 0 || scan->first > scan->last || scan->last >= BLOCK_SIZE)
        return 0;
    return (UINT64_MAX << scan->first) & (UINT64_MAX >> (BLOCK_SIZE - 1 - scan->last));
}

static void add_scan(Coverage *coverage, const JpegHeader *header, Bytes payload)
{
    ScanHeader scan;
    if (!jpeg_parse_scan_header(payload, &scan))
        return;
    for (int i = 0; i < scan.component_count; i++) {
        for (int c = 0; c < header->component_count; c++) {
            if (header->components[c].id != scan.components[i].id)
                continue;
            coverage->begun[c] |= !header->progressive || scan.first == 0;
            coverage->finished[c] |= finished_by(header, &scan);
        }
    }
}

/* libjpeg-turbo says nothing of scans that are absent. */
static bool judge_coverage(const Coverage *coverage, const JpegHeader *header, JpegLayout *layout,
                           const ReadOptions *options, Warnings *warnings, Error *err)
{
    bool begun = true, finished = true;
    for (int c = 0; c < header->component_count; c++) {
        begun &= coverage->begun[c];
        finished &= coverage->finished[c] == UINT64_MAX;
    }
    if (finished)
        return true;
    if (begun && layout->has_end_marker) { /* a progression may stop early by design */
        warnings_add(warnings, "the progressive scans stop short of full detail");
        return true;
    }
    layout->lacks_scans = true;
    const char *cause =
        layout->has_end_marker ? "damaged JPEG: a component has no scan" : JPEG_TRUNCATED;
    if (!options->allow_truncated)
        return error_set(err, ERR_INPUT, "%s", cause);
    warnings_add(warnings, "%s", cause);
    return true;
}

/* Walks a file of several scans, from the coded data of its first. */
static bool follow_scans(SegmentReader reader, const JpegHeader *header, const ReadOptions *options,
                         Probe *probe, Warnings *warnings, Error *err)
{
    JpegLayout *layout = &probe->jpeg;
    bool may_have_scan = probe->has_luma && !reader.skipped;
    Progression progression;
    progression_start(&progression, header, bytes_after(probe->file, reader.at), &probe->scan);
    Coverage coverage = {0};
    int scans = 0;
    size_t metadata_size = header->metadata_size;
    JpegSegment segment = header->first_scan;
    do {
        if (marker_is_metadata(segment.marker))
            metadata_size += segment.whole.size;
        if (metadata_size > MAX_METADATA_BYTES)
            return metadata_over_limit(err);
        if (segment.marker != MARKER_SOS) {
            progression_add(&progression, &segment, 0);
            continue;
        }
        if (++scans > JPEG_MAX_SCANS)
            return error_set(err, ERR_INPUT, "the JPEG is over the limit of %d scans",
                             JPEG_MAX_SCANS);
        add_scan(&coverage, header, segment.payload);
        size_t coded_at = reader.at;
        segment_seek(&reader);
        progression_add(&progression, &segment, reader.at - coded_at);
        layout->scans_end = reader.at;
    } while (segment_read(&reader, &segment) && segment.marker != MARKER_EOI &&
             segment.marker != MARKER_SOI);
    layout->scans_followed = true;
    layout->has_end_marker = segment.marker == MARKER_EOI;
    probe->has_scan = may_have_scan && progression_finish(&progression, &segment);
    return judge_coverage(&coverage, header, layout, options, warnings, err);
}

/* Stereo pairs, gain maps and motion photos follow the end marker. Portraits sit in the XMP. */
static const char *find_loss(Bytes file)
{
    SegmentReader reader = segment_reader(file);
    JpegSegment segment = {0};
    while (segment_read(&reader, &segment) && segment.marker != MARKER_EOI) {
        if (segment.marker == MARKER_SOI)
            return "embedded pictures";
        if (segment_is(&segment, MARKER_APP1, XMP_ID) &&
            (bytes_find(segment.payload, LITERAL("GImage:")) ||
             bytes_find(segment.payload, LITERAL("GDepth:"))))
            return "embedded pictures";
    }
    return segment.marker == MARKER_EOI ? sniff_trailer(bytes_after(file, reader.at)) : NULL;
}

static void describe_picture(const JpegHeader *header, Probe *probe)
{
    JpegColour colour = colour_of(header);
    probe->shape = (Shape){header->width, header->height, colour == JPEG_GRAY ? 1 : 3};
    probe->has_luma = colour == JPEG_GRAY || colour == JPEG_YCBCR;
    probe->can_reduce = true;
    probe->exif = header->exif;
    probe->metadata_size = header->metadata_size;
    probe->decode_memory = DECODER_FIXED_MEMORY +
                           (size_t)header->width * (size_t)header->component_count * DECODER_ROWS;
    probe->is_cmyk = colour == JPEG_CMYK || colour == JPEG_YCCK;
    probe->colour.has_profile = header->has_profile;
    probe->jpeg = (JpegLayout){.colour = colour, .has_split_exif = header->has_split_exif};
}

static bool find_split_orientation(Probe *probe, Error *err)
{
    Buffer exif = {0};
    bool ok = segments_join_exif(probe->file, &exif, err);
    probe->orientation = exif_orientation(buffer_bytes(&exif));
    buffer_free(&exif);
    return ok;
}

bool jpeg_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    SegmentReader reader = segment_reader(probe->file);
    JpegHeader header;
    if (!jpeg_parse_header(&reader, &header, err))
        return false;
    ScanHeader first;
    if (!jpeg_parse_scan_header(header.first_scan.payload, &first))
        return error_set(err, ERR_INPUT, "damaged JPEG: its scan header has the wrong length");
    describe_picture(&header, probe);
    if (!check_picture_size(probe->shape, options->max_pixels, JPEG_MAX_SIDE, err))
        return false;
    if (header.has_split_exif && !find_split_orientation(probe, err))
        return false;
    if (reader.skipped)
        warnings_add(warnings, "%zu stray bytes in the header", reader.skipped);
    if (options->find_loss)
        probe->loss = find_loss(probe->file);

    bool has_several_scans = header.progressive || first.component_count < header.component_count;
    if (has_several_scans)
        probe->decode_memory = size_add(probe->decode_memory, coefficient_memory(&header));
    if (has_several_scans || header.arithmetic)
        return follow_scans(reader, &header, options, probe, warnings, err);
    Bytes data = bytes_after(without_zero_tail(probe->file), reader.at);
    probe->has_scan = probe->has_luma && !reader.skipped &&
                      jpeg_describe_scan(&header, &first, data, &probe->scan);
    return true;
}
