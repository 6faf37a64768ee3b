#include <webp/encode.h>

#include "codec/webp/riff.h"
#include "codec/webp/webp_codec.h"

static bool sniff(Bytes start)
{
    return bytes_start_with(start, LITERAL("RIFF")) &&
           bytes_start_with(bytes_after(start, RIFF_CHUNK_HEAD_SIZE), LITERAL("WEBP"));
}

static uint64_t library_version(void)
{
    return (uint64_t)WebPGetEncoderVersion();
}

const ImageFormat format_webp = {
    .name = "WebP",
    .words = {"webp"},
    .suffixes = {".webp"},
    .holds_alpha = true,
    .stores_gray_as_rgb = true,
    .takes = TAKES_QUALITY | TAKES_COMPRESSION | TAKES_LOSSLESS,
    .default_quality = 90,
    .default_compression = 4,
    .costs = {.decode_per_byte = 55, .decode_per_sample = 3, .encode_per_sample = 55},
    .library_version = library_version,
    .sniff = sniff,
    .probe = webp_probe,
    .read_metadata = webp_read_metadata,
    .decoder = &webp_decoder,
    .encoder = &webp_encoder,
    .same_picture = webp_same_picture,
};
