#include "codec/compare.h"

#include <stdlib.h>

#include "codec/formats.h"
#include "core/bytes.h"

typedef struct {
    Probe probe;
    Warnings warnings;
    Metadata metadata;
    DecodeRequest whole;
    void *decoder;
    Buffer row;
} Side;

static const ReadOptions strict_options = {0};

static bool same_bytes(const Buffer *a, const Buffer *b)
{
    return bytes_equal(buffer_bytes(a), buffer_bytes(b));
}

static bool same_metadata(const Metadata *a, const Metadata *b)
{
    return a->density.unit == b->density.unit && a->density.x == b->density.x &&
           a->density.y == b->density.y && same_bytes(&a->profile, &b->profile) &&
           same_bytes(&a->exif, &b->exif) && same_bytes(&a->xmp, &b->xmp) &&
           same_bytes(&a->png_colour, &b->png_colour) && same_bytes(&a->texts, &b->texts) &&
           same_bytes(&a->unknown, &b->unknown) && same_bytes(&a->photoshop, &b->photoshop) &&
           a->omissions.preview == b->omissions.preview;
}

static bool read_head(Side *side, int page, Error *err)
{
    Probe *probe = &side->probe;
    *probe = (Probe){.file = probe->file, .format = probe->format, .page = probe->page};
    probe->page.index = page;
    metadata_clear(&side->metadata);
    side->metadata.omissions = (Omissions){.warnings = &side->warnings};
    return probe->format->probe(&strict_options, probe, &side->warnings, err) &&
           probe->format->read_metadata(probe, KEEP_ALL, &side->metadata, &side->warnings, err);
}

static bool same_head(const Side *a, const Side *b)
{
    return shape_equal(a->probe.shape, b->probe.shape) && a->probe.is_cmyk == b->probe.is_cmyk &&
           a->probe.page.count == b->probe.page.count && same_metadata(&a->metadata, &b->metadata);
}

static const FormatDecoder *decoder_of(const Side *side)
{
    return side->probe.format->decoder;
}

static bool start_rows(Side *side, Error *err)
{
    Shape shape = side->probe.shape;
    side->whole = (DecodeRequest){.reduction = 1, .region = {0, 0, shape.width, shape.height}};
    Decoding decoding = {.probe = &side->probe,
                         .request = &side->whole,
                         .options = &strict_options,
                         .warnings = &side->warnings};
    if (!side->decoder)
        side->decoder = allocate_zeroed(decoder_of(side)->state.size, err);
    return side->decoder && buffer_reset(&side->row, (size_t)shape_row_bytes(shape), err) &&
           decoder_of(side)->start(side->decoder, &decoding, err);
}

static bool read_row(Side *side, Error *err)
{
    Image row = {side->row.data, side->row.size, side->probe.shape};
    row.shape.height = 1;
    return decoder_of(side)->rows(side->decoder, &row, err);
}

/* False if they differ, and also if `err` is set. */
static bool pages_match(Side *a, Side *b, int page, Error *err)
{
    if (!read_head(a, page, err) || !read_head(b, page, err) || !same_head(a, b) ||
        !start_rows(a, err) || !start_rows(b, err))
        return false;
    for (int y = 0; y < a->probe.shape.height; y++)
        if (!read_row(a, err) || !read_row(b, err) || !same_bytes(&a->row, &b->row))
            return false;
    /* Damage, 16-bit samples and further frames each leave a warning. */
    return decoder_of(a)->finish(a->decoder, err) && decoder_of(b)->finish(b->decoder, err) &&
           !a->warnings.count && !b->warnings.count;
}

static void side_free(Side *side)
{
    metadata_free(&side->metadata);
    if (side->decoder)
        decoder_of(side)->state.release(side->decoder);
    free(side->decoder);
    buffer_free(&side->row);
}

bool same_when_decoded(Bytes a, Bytes b, bool *same, Error *err)
{
    const ImageFormat *format = format_of_content(a);
    Side first = {.probe = {.file = a, .format = format}};
    Side second = {.probe = {.file = b, .format = format}};
    Error failure = {0};
    *same = pages_match(&first, &second, 0, &failure);
    for (int page = 1; *same && page < first.probe.page.count; page++)
        *same = pages_match(&first, &second, page, &failure);
    side_free(&first);
    side_free(&second);
    return failure.kind != ERR_MEMORY || error_out_of_memory(err);
}
