#include "codec/tiff/chain.h"

#include <math.h>
#include <tiff.h>

static uint32_t kind_of(const IfdFile *file, size_t directory)
{
    IfdEntry kind = ifd_find(file, directory, TIFFTAG_SUBFILETYPE);
    IfdEntry old_kind = ifd_find(file, directory, TIFFTAG_OSUBFILETYPE);
    if (!kind.at && ifd_number(file, old_kind, 0) == OFILETYPE_REDUCEDIMAGE)
        return FILETYPE_REDUCEDIMAGE;
    return (uint32_t)ifd_number(file, kind, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static bool note_directory(const IfdFile *file, size_t directory, TiffChain *chain, Error *err)
{
    uint32_t kind = kind_of(file, directory);
    chain->has_copies |= kind & FILETYPE_REDUCEDIMAGE;
    chain->has_masks |= kind == FILETYPE_MASK;
    if (kind != 0)
        return true;
    if (chain->page_count == MAX_PAGES)
        return error_set(err, ERR_INPUT, "TIFF is over the limit of %d pages", MAX_PAGES);
    if (chain->page_count++ == 0)
        chain->first_page = directory;
    return true;
}

static bool follow(const IfdFile *file, size_t directory, TiffChain *chain, Error *err)
{
    /* Directories do not overlap, so a chain that outgrows its file runs in a circle. */
    for (size_t room = file->bytes.size; directory;) {
        IfdSpan span = ifd_span(file, directory);
        if (span.size == 0)
            return error_set(err, ERR_INPUT, "truncated TIFF: it ends before page %d is described",
                             chain->page_count + 1);
        if (ifd_entry_count(file, directory) == 0)
            return error_set(err, ERR_INPUT, "damaged TIFF: the description of page %d is empty",
                             chain->page_count + 1);
        if (span.size > room) {
            chain->page_count = min_int(chain->page_count, 1);
            return error_set(err, ERR_INPUT, "damaged TIFF: its pages lead in a circle");
        }
        room -= span.size;
        if (!note_directory(file, directory, chain, err))
            return false;
        directory = ifd_next(file, span);
    }
    return true;
}

static double first_number(const IfdFile *file, size_t page, unsigned tag)
{
    return ifd_number(file, ifd_find(file, page, tag), 0);
}

/* Judges by the last strip or tile. Writers often overstate the size of a lone uncompressed strip,
 * so its pixels are counted as well. */
static bool is_cut(const IfdFile *file, size_t page)
{
    bool is_tiled = ifd_find(file, page, TIFFTAG_TILEOFFSETS).at;
    IfdEntry starts = ifd_find(file, page, is_tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
    IfdEntry sizes =
        ifd_find(file, page, is_tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS);
    if (starts.at && !starts.value.at) /* the list itself lies past the end */
        return true;
    size_t last = max_size(ifd_number_count(starts), 1) - 1;
    double size = ifd_number(file, sizes, last);
    if (first_number(file, page, TIFFTAG_COMPRESSION) <= COMPRESSION_NONE) {
        double row_bits = first_number(file, page, TIFFTAG_IMAGEWIDTH) *
                          fmax(first_number(file, page, TIFFTAG_SAMPLESPERPIXEL), 1) *
                          fmax(first_number(file, page, TIFFTAG_BITSPERSAMPLE), 1);
        size = fmin(size, ceil(row_bits / 8) * first_number(file, page, TIFFTAG_IMAGELENGTH));
    }
    return ifd_number(file, starts, last) + size > (double)file->bytes.size;
}

/* The first page is always decoded, which shows a cut. The others may never be. */
static bool check_later_pages(const IfdFile *file, const TiffChain *chain, Error *err)
{
    size_t page = chain->first_page;
    for (int number = 2; number <= chain->page_count; number++) {
        page = chain_next_page(file->bytes, page);
        if (is_cut(file, page))
            return error_set(err, ERR_INPUT,
                             "page %d: truncated TIFF: part of the picture is missing", number);
    }
    return true;
}

/* A raw file starts with a preview, and keeps its real picture outside the chain. */
static bool is_camera_raw(const IfdFile *file, size_t first)
{
    return ifd_find(file, first, TIFFTAG_DNGVERSION).at ||
           (kind_of(file, first) != 0 && ifd_find(file, first, TIFFTAG_SUBIFD).at &&
            ifd_find(file, first, TIFFTAG_MAKE).at);
}

bool chain_survey(Bytes bytes, TiffChain *chain, Error *err)
{
    IfdFile file;
    size_t first = ifd_open_tiff(bytes, &file);
    *chain = (TiffChain){0};
    if (first == 0)
        return error_set(err, ERR_INPUT, "truncated TIFF: its header leads to no page");
    if (is_camera_raw(&file, first))
        return error_set(err, ERR_INPUT, "camera raw (DNG, NEF and the like) is not supported");
    if (!follow(&file, first, chain, err))
        return false;
    if (chain->page_count == 0) /* a copy that was saved on its own */
        *chain = (TiffChain){.first_page = first, .page_count = 1};
    return check_later_pages(&file, chain, err);
}

static double width_of(const IfdFile *file, size_t directory)
{
    return ifd_number(file, ifd_find(file, directory, TIFFTAG_IMAGEWIDTH), 0);
}

bool chain_page_has_layers(const IfdFile *file, size_t page)
{
    enum { MOST_TRIED = 16 };
    IfdOffsets list = ifd_offsets(file, ifd_find(file, page, TIFFTAG_SUBIFD));
    for (size_t i = 0; i < min_size(list.count, MOST_TRIED); i++) {
        size_t below = ifd_offset(file, list, i);
        if (!(kind_of(file, below) & FILETYPE_REDUCEDIMAGE) &&
            width_of(file, below) >= width_of(file, page))
            return true;
    }
    return false;
}

size_t chain_next_page(Bytes bytes, size_t page)
{
    IfdFile file;
    ifd_open_tiff(bytes, &file);
    do
        page = ifd_next(&file, ifd_span(&file, page));
    while (kind_of(&file, page) != 0);
    return page;
}
