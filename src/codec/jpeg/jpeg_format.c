#include "codec/jpeg/jpeg_codec.h"
#include "codec/sniff.h"

static bool sniff(Bytes start)
{
    return bytes_start_with(start, JPEG_SIGNATURE);
}

const ImageFormat format_jpeg = {
    .name = "JPEG",
    .words = {"jpg", "jpeg"},
    .suffixes = {".jpg", ".jpeg", ".jpe", ".jfif"},
    .is_always_walked = true,
    .takes = TAKES_QUALITY | TAKES_SUBSAMPLING | TAKES_PROGRESSIVE | TAKES_OPTIMIZE,
    .default_quality = 85,
    .costs = {.decode_per_byte = 13, .decode_per_sample = 0.8, .encode_per_sample = 1.2},
    .sniff = sniff,
    .probe = jpeg_probe,
    .read_metadata = jpeg_read_metadata,
    .decoder = &jpeg_decoder,
    .encoder = &jpeg_encoder,
};
