#include "codec/avif/avif_codec.h"
#include "codec/isobmff/box.h"

static bool sniff(Bytes start)
{
    return has_brand(start, "avif") || has_brand(start, "avis");
}

const ImageFormat format_avif = {
    .name = "AVIF",
    .words = {"avif"},
    .suffixes = {".avif"},
    .holds_alpha = true,
    .takes = TAKES_QUALITY | TAKES_SUBSAMPLING | TAKES_COMPRESSION,
    .default_quality = 81,
    .default_compression = 1,
    .costs = {.decode_per_byte = 140, .decode_per_sample = 1.6, .encode_per_sample = 130},
    .sniff = sniff,
#ifdef WITHOUT_LIBRARY
    .library = &(SharedLibrary){.package = "libavif-dev"},
#else
    .library = &avif_library,
    .library_version = avif_library_version,
    .probe = avif_probe,
    .read_metadata = avif_read_metadata,
    .decoder = &avif_decoder,
    .encoder = &avif_encoder,
#endif
};
