/* What a GIF says of itself, short of decoding it. */
#include "codec/gif/gif_codec.h"
#include "codec/gif/reader.h"
#include "codec/truncation.h"
#include "core/bytes.h"

enum { LIBRARY_MEMORY = 64 << 10 };

/* As in browsers, the screen grows to hold the first frame, and is transparent around it. */
static Shape screen_shape(const GifReader *reader)
{
    Rect frame = gif_frame(reader);
    Shape shape = {max_int(reader->gif->SWidth, frame.x + frame.width),
                   max_int(reader->gif->SHeight, frame.y + frame.height), 4};
    bool is_covered = frame.width == shape.width && frame.height == shape.height;
    if (is_covered && reader->transparent_index == NO_TRANSPARENT_COLOR)
        shape.channels = 3;
    return shape;
}

typedef struct {
    size_t frames;
    bool has_end, is_cut; /* a file that lacks only its end marker is not cut */
} Survey;

static Survey pass_frames(GifReader *reader)
{
    Survey survey = {0};
    GifPlace place = GIF_AT_FRAME;
    for (; place == GIF_AT_FRAME; place = gif_next_frame(reader)) {
        survey.frames++;
        if (!gif_skip_pixels(reader) || reader->rest.size == 0)
            break;
    }
    survey.has_end = place == GIF_AT_END;
    survey.is_cut = reader->ran_out;
    return survey;
}

static bool describe(GifReader *reader, const ReadOptions *options, Probe *probe,
                     Warnings *warnings, Error *err)
{
    Rect frame = gif_frame(reader);
    probe->shape = screen_shape(reader);
    probe->decode_memory = (size_t)frame.width * (size_t)frame.height + LIBRARY_MEMORY;
    if (options->keeps_samples) {
        Palette palette = gif_palette(reader);
        probe->stored = stored_indices(&palette, 8, true);
    }
    Survey survey = pass_frames(reader);
    if (survey.is_cut && !gif_explain(reader, err) && !damage_is_allowed(options, warnings, err))
        return false;
    if (!survey.is_cut && !survey.has_end)
        warnings_add(warnings, "GIF has no end marker");
    if (survey.frames > 1)
        warnings_add(warnings, "animated GIF: only its first picture is used");
    probe->colour.has_profile = reader->profile_blocks.size > 0;
    probe->metadata_size =
        reader->profile_blocks.size + reader->comment_blocks.size + reader->xmp.size;
    return probe->metadata_size <= MAX_METADATA_BYTES || metadata_over_limit(err);
}

bool gif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    GifReader reader;
    bool ok =
        gif_open(&reader, probe->file, err) && describe(&reader, options, probe, warnings, err);
    gif_close(&reader);
    return ok;
}

/* giflib has been through the blocks, so they lie within bounds. */
static bool join_blocks(Bytes blocks, Buffer *joined, Error *err)
{
    for (; blocks.size; blocks = bytes_after(blocks, 1 + (size_t)blocks.data[0]))
        if (!buffer_append(joined, blocks.data + 1, blocks.data[0], err))
            return false;
    return true;
}

bool gif_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err)
{
    (void)warnings;
    GifReader reader;
    bool ok = gif_open(&reader, probe->file, err);
    if (ok && probe->metadata_size)
        pass_frames(&reader);
    gif_close(&reader);
    metadata->has_more_text = (keep & KEEP_TEXT) && reader.has_more_comments;
    return ok && join_blocks(reader.profile_blocks, &metadata->profile, err) &&
           (!(keep & KEEP_TEXT) || join_blocks(reader.comment_blocks, &metadata->comment, err)) &&
           (!(keep & KEEP_XMP) || buffer_append_bytes(&metadata->xmp, reader.xmp, err));
}
