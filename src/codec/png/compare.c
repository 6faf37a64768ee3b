/* Two PNGs are the same picture if they decode to the same pixels and the same metadata. Filters,
 * interlacing, a palette and the coder are all just compression. */
#include <stdlib.h>

#include "codec/png/png_codec.h"
#include "core/bytes.h"

typedef struct {
    Probe probe;
    Warnings warnings;
    Metadata metadata;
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
           same_bytes(&a->unknown, &b->unknown);
}

static bool read_head(Side *side, Error *err)
{
    return png_probe(&strict_options, &side->probe, &side->warnings, err) &&
           png_read_metadata(&side->probe, KEEP_ALL, &side->metadata, &side->warnings, err);
}

static bool start_rows(Side *side, Error *err)
{
    Shape shape = side->probe.shape;
    DecodeRequest whole = {.reduction = 1, .region = {0, 0, shape.width, shape.height}};
    Decoding decoding = {.probe = &side->probe,
                         .request = &whole,
                         .options = &strict_options,
                         .warnings = &side->warnings};
    side->decoder = allocate_zeroed(png_decoder.state.size, err);
    return side->decoder && buffer_reset(&side->row, (size_t)shape_row_bytes(shape), err) &&
           png_decoder.start(side->decoder, &decoding, err);
}

static bool read_row(Side *side, Error *err)
{
    Image row = {side->row.data, side->row.size, side->probe.shape};
    row.shape.height = 1;
    return png_decoder.rows(side->decoder, &row, err);
}

/* False if they differ, and also if `err` is set. */
static bool sides_match(Side *a, Side *b, Error *err)
{
    if (!read_head(a, err) || !read_head(b, err) || !shape_equal(a->probe.shape, b->probe.shape) ||
        !same_metadata(&a->metadata, &b->metadata) || !start_rows(a, err) || !start_rows(b, err))
        return false;
    for (int y = 0; y < a->probe.shape.height; y++)
        if (!read_row(a, err) || !read_row(b, err) || !same_bytes(&a->row, &b->row))
            return false;
    /* Damage, 16-bit samples and further frames each leave a warning. */
    return png_decoder.finish(a->decoder, err) && png_decoder.finish(b->decoder, err) &&
           !a->warnings.count && !b->warnings.count;
}

static void side_free(Side *side)
{
    metadata_free(&side->metadata);
    if (side->decoder)
        png_decoder.state.release(side->decoder);
    free(side->decoder);
    buffer_free(&side->row);
}

bool png_same_picture(Bytes a, Bytes b, bool *same, Error *err)
{
    Side first = {.probe.file = a}, second = {.probe.file = b};
    Error failure = {0};
    *same = sides_match(&first, &second, &failure);
    side_free(&first);
    side_free(&second);
    return failure.kind != ERR_MEMORY || error_out_of_memory(err);
}
