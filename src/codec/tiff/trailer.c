#include "codec/tiff/trailer.h"

#include <tiff.h>

#include "codec/metadata/ifd.h"
#include "codec/sniff.h"

enum { MAX_DEPTH = 4 };

typedef struct {
    IfdFile file;
    size_t end;
    size_t steps_left; /* directories may overlap, or lead in circles */
} Walk;

static bool step(Walk *walk)
{
    return walk->steps_left && walk->steps_left--;
}

static void reach(Walk *walk, size_t at, size_t size)
{
    walk->end = max_size(walk->end, size_add(at, size));
}

/* Old writers leave the sizes out, and then the data may run to the file's end. */
static void reach_blocks(Walk *walk, size_t directory, unsigned offsets_tag, unsigned sizes_tag)
{
    const IfdFile *file = &walk->file;
    IfdOffsets offsets = ifd_offsets(file, ifd_find(file, directory, offsets_tag));
    IfdOffsets sizes = ifd_offsets(file, ifd_find(file, directory, sizes_tag));
    for (size_t i = 0; i < offsets.count && step(walk); i++)
        reach(walk, ifd_offset(file, offsets, i),
              i < sizes.count ? ifd_offset(file, sizes, i) : file->bytes.size);
}

static bool leads_to_directories(unsigned tag)
{
    return tag == TIFFTAG_SUBIFD || tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD ||
           tag == TIFFTAG_INTEROPERABILITYIFD;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static void reach_chain(Walk *walk, size_t directory, int depth)
{
    const IfdFile *file = &walk->file;
    for (IfdSpan span; directory && (span = ifd_span(file, directory)).size && step(walk);
         directory = ifd_next(file, span)) {
        reach(walk, span.at, span.size);
        for (size_t i = 0, count = ifd_entry_count(file, directory); i < count && step(walk); i++) {
            IfdEntry entry = ifd_entry(file, directory, i);
            IfdOffsets list = ifd_offsets(file, entry);
            reach(walk, list.at, list.count * list.width);
            if (!leads_to_directories(entry.tag) || depth == MAX_DEPTH)
                continue;
            for (size_t below = 0; below < list.count && step(walk); below++)
                reach_chain(walk, ifd_offset(file, list, below), depth + 1);
        }
        reach_blocks(walk, directory, TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS);
        reach_blocks(walk, directory, TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS);
        reach_blocks(walk, directory, TIFFTAG_JPEGIFOFFSET, TIFFTAG_JPEGIFBYTECOUNT);
    }
}

const char *tiff_trailer(Bytes bytes)
{
    enum { SLACK = 8 }; /* GDAL repeats a tile's last bytes after it */
    Walk walk = {.steps_left = bytes.size};
    size_t first = ifd_open_tiff(bytes, &walk.file);
    reach_chain(&walk, first, 0);
    Bytes trailer = bytes_after(bytes, walk.end);
    return trailer.size > SLACK ? sniff_trailer(trailer) : NULL;
}
