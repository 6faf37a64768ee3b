#include "codec/formats.h"
#include "codec/heif/heif_codec.h"
#include "codec/isobmff/container_probe.h"

/* "mif1" stands for any HEIF file, so AVIF's sniffer has to come first. */
static bool sniff(Bytes start)
{
    static const char *const brands[] = {"heic", "heix", "heim", "heis", "hevc", "hevx", "mif1"};
    for (size_t i = 0; i < COUNT(brands); i++)
        if (has_brand(start, brands[i]))
            return true;
    return false;
}

const ImageFormat format_heif = {
    .name = "HEIC",
    .suffixes = {".heic", ".heif", ".hif"},
    .written_as = &format_jpeg,
    .costs = {.decode_per_byte = 150, .decode_per_sample = 16},
    .sniff = sniff,
#ifdef WITHOUT_LIBRARY
    .library = &(SharedLibrary){.package = "libheif-dev"},
#else
    .library = &heif_library,
    .library_version = heif_library_version,
    .probe = heif_probe,
    .read_metadata = container_read_metadata,
    .decoder = &heif_decoder,
#endif
};
