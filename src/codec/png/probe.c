/* What a PNG says of itself, short of decoding it. */
#include "codec/metadata/exif.h"
#include "codec/metadata/exif_colour.h"
#include "codec/png/colour_chunks.h"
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

bool png_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    (void)options;
    Layout layout;
    if (!layout_read(probe->file, &layout, warnings, err))
        return false;
    probe->shape = layout.shape;
    probe->decode_memory = max_size(fast_reader_memory(&layout), library_reader_memory(&layout));
    probe->loss = sniff_trailer(layout.trailer);
    if (layout.depth == 16) {
        probe->loss = "16-bit depth";
        warnings_add(warnings, "16-bit samples scaled to 8 bits");
    }
    if (layout.animated) {
        probe->loss = "animation frames";
        warnings_add(warnings, "animated PNG: only its default picture is used");
    }
    return note_metadata(probe, err);
}
