#include "codec/gif/gif_codec.h"
#include "core/bytes.h"

extern const ImageFormat format_png;

#ifdef WITHOUT_LIBRARY
SharedLibrary gif_library = {.package = "libgif-dev"};
#endif

static bool sniff(Bytes start)
{
    return bytes_start_with(start, LITERAL("GIF8"));
}

const ImageFormat format_gif = {
    .name = "GIF",
    .suffixes = {".gif"},
    .written_as = &format_png,
    .costs = {.decode_per_byte = 15, .decode_per_sample = 1.5},
    .library = &gif_library,
    .sniff = sniff,
#ifndef WITHOUT_LIBRARY
    .probe = gif_probe,
    .read_metadata = gif_read_metadata,
    .decoder = &gif_decoder,
#endif
};
