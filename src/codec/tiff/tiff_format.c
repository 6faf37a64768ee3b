#include "codec/compare.h"
#include "codec/tiff/tiff_codec.h"
#include "core/bytes.h"

#ifdef WITHOUT_LIBRARY
SharedLibrary tiff_library = {.package = "libtiff-dev"};
#endif

static bool sniff(Bytes start)
{
    bool is_canon_raw = bytes_start_with(start, LITERAL("II*\0\x10\0\0\0CR"));
    return !is_canon_raw &&
           (bytes_start_with(start, LITERAL("II*\0")) ||
            bytes_start_with(start, LITERAL("MM\0*")) ||
            bytes_start_with(start, LITERAL("II+\0")) || bytes_start_with(start, LITERAL("MM\0+")));
}

const ImageFormat format_tiff = {
    .name = "TIFF",
    .words = {"tif", "tiff"},
    .suffixes = {".tif", ".tiff"},
    .holds_alpha = true,
    .most_stored_bytes = 2,
    .holds_pages = true,
    .takes = TAKES_COMPRESSION | TAKES_COLORS,
    .default_compression = 1,
    .costs = {.decode_per_byte = 6, .decode_per_sample = 0.5, .encode_per_sample = 8},
    .library = &tiff_library,
    .sniff = sniff,
#ifndef WITHOUT_LIBRARY
    .probe = tiff_probe,
    .read_metadata = tiff_read_metadata,
    .decoder = &tiff_decoder,
    .encoder = &tiff_encoder,
    .same_picture = same_when_decoded,
#endif
};
