/* What a PNG says of itself, short of decoding it. */
#include <string.h>

#include "codec/metadata/exif.h"
#include "codec/metadata/exif_colour.h"
#include "codec/png/colour_chunks.h"
#include "codec/png/describe_stream.h"
#include "codec/png/png_codec.h"
#include "codec/png/reader.h"
#include "codec/png/text.h"
#include "codec/sniff.h"

static bool is_metadata(const Chunk *chunk)
{
    return !chunk_is_critical(chunk) && !chunk_is(chunk, "fdAT") && !chunk_is(chunk, "fcTL");
}

static bool note_text(TextReader *reader, const Chunk *chunk, Probe *probe, Error *err)
{
    Text text;
    if (!text_read(reader, chunk, &text, err))
        return false;
    if (text.kind == TEXT_EXIF && !probe->orientation) {
        probe->orientation = exif_orientation(text.value);
        probe->colour.says_adobe_rgb = exif_says_adobe_rgb(text.value);
    }
    probe->colour.has_profile |= text.kind == TEXT_PROFILE;
    return true;
}

static bool note_chunk(TextReader *reader, const Chunk *chunk, Probe *probe, Error *err)
{
    if (chunk_has_text(chunk))
        return note_text(reader, chunk, probe, err);
    if (chunk_is(chunk, "eXIf") && !probe->exif.size && chunk_is_intact(chunk))
        probe->exif = exif_without_label(chunk->data);
    colour_chunk_note(chunk, &probe->colour);
    return text_reader_count(reader, chunk->whole.size, err);
}

static bool note_metadata(Probe *probe, Error *err)
{
    TextReader reader = {0};
    ChunkWalk walk = chunk_walk(probe->file);
    bool ok = true;
    for (Chunk chunk; ok && chunk_next(&walk, &chunk);)
        ok = !is_metadata(&chunk) || note_chunk(&reader, &chunk, probe, err);
    if (probe->exif.size) /* it overrules EXIF in a text */
        probe->orientation = exif_orientation(probe->exif);
    probe->metadata_size = reader.counted;
    text_reader_free(&reader);
    return ok;
}

/* A pixel of 16-bit colour has more bytes than a picture has channels. */
static bool is_wanted_as_stored(const ReadOptions *options, const Layout *layout)
{
    if (layout->colour_type == COLOUR_INDEXED)
        return options->keeps_samples || options->keeps_palette;
    return options->keeps_samples && (layout->depth < 16 || layout->shape.channels < 3);
}

static StoredSamples stored_samples(const Layout *layout)
{
    Bytes transparency = layout->transparency;
    if (layout->colour_type != COLOUR_INDEXED)
        return (StoredSamples){.depth = layout->depth,
                               .samples = layout->shape.channels - (transparency.size > 0),
                               .png_key = transparency};
    Palette palette = {.count = (int)(layout->palette.size / 3)};
    for (size_t i = 0; i < (size_t)palette.count; i++) {
        memcpy(palette.colours[i], layout->palette.data + 3 * i, 3);
        palette.colours[i][3] = i < transparency.size ? transparency.data[i] : 255;
    }
    return stored_indices(&palette, layout->depth, true);
}

bool png_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    Layout layout;
    if (!layout_read(probe->file, &layout, warnings, err))
        return false;
    probe->shape = layout.shape;
    probe->loss = sniff_trailer(layout.trailer);
    if (is_wanted_as_stored(options, &layout)) {
        probe->stored = stored_samples(&layout);
    } else if (layout.depth == 16) {
        probe->is_scaled = true;
        probe->loss = "16-bit depth";
        warnings_add(warnings, "16-bit samples scaled to 8 bits");
    }
    layout_follow(&layout, &probe->stored);
    probe->decode_memory = max_size(fast_reader_memory(&layout), library_reader_memory(&layout));
    probe->has_stream = describe_stream(&layout, &probe->stream);
    if (layout.animated) {
        probe->loss = "animation frames";
        warnings_add(warnings, "animated PNG: only its default picture is used");
    }
    return note_metadata(probe, err);
}
