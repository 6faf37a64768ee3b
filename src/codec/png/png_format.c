#include "codec/compare.h"
#include "codec/png/png_codec.h"
#include "codec/sniff.h"

static bool sniff(Bytes start)
{
    return bytes_start_with(start, PNG_SIGNATURE);
}

const ImageFormat format_png = {
    .name = "PNG",
    .words = {"png"},
    .suffixes = {".png"},
    .is_always_walked = true,
    .holds_alpha = true,
    .most_stored_bytes = 4,
    .takes = TAKES_COMPRESSION | TAKES_COLORS,
    .default_compression = 1,
    .costs = {.decode_per_byte = 13, .decode_per_sample = 0.8, .encode_per_sample = 1.5},
    .sniff = sniff,
    .probe = png_probe,
    .read_metadata = png_read_metadata,
    .decoder = &png_decoder,
    .encoder = &png_encoder,
    .same_picture = same_when_decoded,
};
