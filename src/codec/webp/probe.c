/* What a WebP says of itself, short of decoding it. */
#include "codec/metadata/exif.h"
#include "codec/sniff.h"
#include "codec/truncation.h"
#include "codec/webp/riff.h"
#include "codec/webp/webp_codec.h"

/* Beside the picture, libwebp holds a lossless one at four bytes a pixel with its Huffman tables,
 * or a plane of alpha that is coded in the same way, or else only some rows. */
static size_t decode_memory(const WebpLayout *layout)
{
    enum { BYTES_PER_COLUMN = 256, TABLES = 1 << 20 };
    Shape canvas = layout->canvas;
    size_t per_pixel = (size_t)canvas.channels;
    if (layout->is_lossless || has_alpha(canvas.channels))
        per_pixel += layout->is_lossless ? 5 : 6;
    return size_add(size_mul(shape_pixels(canvas), per_pixel),
                    (size_t)canvas.width * BYTES_PER_COLUMN + TABLES);
}

bool webp_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    WebpLayout layout;
    if (!webp_layout_read(probe->file, &layout, err))
        return false;
    bool lacks_pictures = layout.frame_is_cut || (layout.lacks_end && layout.frame_count);
    if (lacks_pictures && !tolerate_truncation(options, "WebP", ENDS_EARLY, warnings, err))
        return false;
    probe->shape = layout.canvas;
    probe->is_lossless = layout.is_lossless;
    probe->decode_memory = decode_memory(&layout);
    probe->metadata_size = layout.other_size;
    probe->loss = sniff_trailer(layout.trailer);
    if (layout.frame_count > 1) {
        probe->loss = "animation frames";
        warnings_add(warnings, "animated WebP: only its first frame is used");
    }
    return plain_parts_note(&layout.parts, probe, err);
}

static void check_part(const RiffChunk *chunk, Bytes data, Bytes first, const char *name,
                       Omissions *omissions)
{
    if (chunk->is_cut)
        omit_damaged(omissions, name);
    else if (data.size && !bytes_equal(data, first))
        omit_second(omissions, name);
}

static bool read_unknown(const RiffChunk *chunk, Metadata *metadata, Error *err)
{
    if (riff_is(chunk, "C2PA"))
        omit_content_credentials(&metadata->omissions);
    else if (chunk->is_cut)
        omit_damaged(&metadata->omissions, "vendor's data");
    else
        return buffer_append_bytes(&metadata->unknown, chunk->whole, err) &&
               buffer_append(&metadata->unknown, "", chunk->whole.size % 2, err);
    return true;
}

bool webp_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err)
{
    WebpLayout layout;
    if (!webp_layout_read(probe->file, &layout, err))
        return false;
    Bytes rest = riff_chunks(probe->file);
    for (RiffChunk chunk; riff_next(&rest, &chunk);) {
        if (riff_is(&chunk, "ICCP") && chunk.is_cut)
            warn_of_damaged(warnings, "colour profile");
        if (riff_is(&chunk, "EXIF") && (keep & KEEP_EXIF))
            check_part(&chunk, exif_without_label(chunk.data), layout.parts.exif, "EXIF",
                       &metadata->omissions);
        if (riff_is(&chunk, "XMP ") && (keep & KEEP_XMP))
            check_part(&chunk, chunk.data, layout.parts.xmp, "XMP", &metadata->omissions);
        if (riff_is_unknown(&chunk) && keeps_whole(keep, KEEP_ALL) &&
            !read_unknown(&chunk, metadata, err))
            return false;
    }
    if (keeps_whole(keep, KEEP_ALL))
        warn_of_trailer(warnings, sniff_trailer(layout.trailer));
    return plain_parts_read(&layout.parts, keep, metadata, err);
}
