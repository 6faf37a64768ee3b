/* What a TIFF says of one of its pages, short of decoding it. */
#include "codec/tiff/chain.h"
#include "codec/tiff/colour_tags.h"
#include "codec/tiff/layout.h"
#include "codec/tiff/tags.h"
#include "codec/tiff/tiff_codec.h"
#include "codec/tiff/trailer.h"
#include "codec/truncation.h"

static void note_lost(Probe *probe, Warnings *warnings, const char *name)
{
    probe->loss = name;
    warnings_add(warnings, "its %s were left out", name);
}

static bool find_page(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    if (probe->page.index > 0) {
        probe->page.at = chain_next_page(probe->file, probe->page.at);
        return true;
    }
    TiffChain chain;
    if (!chain_survey(probe->file, &chain, err) &&
        (chain.page_count == 0 || !damage_is_allowed(options, warnings, err)))
        return false;
    probe->page = (Page){.count = chain.page_count, .at = chain.first_page};
    if (options->find_loss)
        probe->loss = tiff_trailer(probe->file);
    if (chain.has_masks)
        note_lost(probe, warnings, "transparency masks");
    return true;
}

static bool is_wanted_as_stored(const ReadOptions *options, const TiffLayout *layout)
{
    bool is_palette = layout->model == MODEL_PALETTE;
    return (options->keeps_samples || (options->keeps_palette && is_palette)) &&
           layout->samples == 1 && 16 % layout->depth == 0;
}

static void note_layout(const ReadOptions *options, const TiffLayout *layout, Probe *probe,
                        Warnings *warnings)
{
    probe->shape = layout->shape;
    probe->is_cmyk = layout->model == MODEL_CMYK;
    probe->decode_memory = size_add(layout_band_size(layout), layout->library_memory);
    if (layout->used_count < layout->samples && !layout->comes_as_rgba)
        note_lost(probe, warnings, "extra channels");
    if (is_wanted_as_stored(options, layout)) {
        const Palette *palette = layout->model == MODEL_PALETTE ? &layout->palette : &(Palette){0};
        probe->stored = stored_indices(palette, layout->depth, false);
        return;
    }
    probe->is_scaled = layout->depth != 8 || layout->model == MODEL_PALETTE;
    if (layout->is_float)
        warnings_add(warnings, "floating-point samples from 0 to 1 scaled to 8 bits");
    else if (layout->depth > 8)
        warnings_add(warnings, "%d-bit samples scaled to 8 bits", layout->depth);
    if (layout->depth > 8)
        probe->loss = layout->depth == 16 ? "16-bit depth" : "depth of over 8 bits";
}

static bool note_tags(const IfdFile *file, Probe *probe, Warnings *warnings, Error *err)
{
    size_t page = probe->page.at;
    double orientation = ifd_number(file, ifd_find(file, page, TIFFTAG_ORIENTATION), 0);
    probe->orientation = orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
    probe->colour = tiff_colour_tags(file, page);
    if (ifd_find(file, page, TAG_PHOTOSHOP_LAYERS).at)
        note_lost(probe, warnings, "Photoshop layers");
    else if (chain_page_has_layers(file, page))
        note_lost(probe, warnings, "layers");

    ExifFields exif;
    exif_gather(file, page, &exif);
    probe->metadata_size = exif.size;
    static const unsigned parts[] = {TIFFTAG_ICCPROFILE, TIFFTAG_XMLPACKET, TIFFTAG_PHOTOSHOP,
                                     TIFFTAG_RICHTIFFIPTC};
    for (size_t i = 0; i < COUNT(parts); i++)
        probe->metadata_size += ifd_find(file, page, parts[i]).value.size;
    return probe->metadata_size <= MAX_METADATA_BYTES || metadata_over_limit(err);
}

bool tiff_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    if (!find_page(options, probe, warnings, err))
        return false;
    TiffFile file = {0};
    TiffLayout layout;
    bool ok = tiff_open_layout(&file, probe->file, probe->page.at, &layout, err);
    tiff_close(&file);
    if (ok)
        note_layout(options, &layout, probe, warnings);
    return ok && note_tags(&file.tags, probe, warnings, err);
}
