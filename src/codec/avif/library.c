#include "codec/avif/library.h"

#include <string.h>

#include "codec/avif/avif_codec.h"
#include "core/hash.h"

#if AVIF_VERSION_MAJOR >= 1
#define ABI "16"
#else
#define ABI "15"
#endif

AvifFunctions libavif;
static const char *const names[] = {AVIF_FUNCTIONS(LIBRARY_NAME) NULL};

SharedLibrary avif_library = {
    .soname = "libavif.so." ABI,
    .package = "libavif" ABI,
    .names = names,
    .functions = &libavif,
};

uint64_t avif_library_version(void)
{
    char codecs[256];
    libavif.avifCodecVersions(codecs);
    const char *own = libavif.avifVersion();
    return hash_bytes(codecs, strlen(codecs),
                      hash_bytes(own, strlen(own), libavif.avifLibYUVVersion()));
}

avifRGBImage avif_rgb_view(const avifImage *image, const Image *pixels)
{
    avifRGBImage rgb;
    libavif.avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = 8;
    rgb.format = has_alpha(pixels->shape.channels) ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = pixels->pixels;
    rgb.rowBytes = (uint32_t)pixels->stride;
    return rgb;
}

bool avif_check(avifResult result, const avifDiagnostics *diagnostics, ErrorKind kind, Error *err)
{
    if (result == AVIF_RESULT_OK)
        return true;
    if (result == AVIF_RESULT_OUT_OF_MEMORY)
        return error_out_of_memory(err);
    if (result == AVIF_RESULT_NO_CODEC_AVAILABLE)
        return error_set(err, kind, "this libavif was built without %s",
                         kind == ERR_INPUT ? "a decoder for AV1" : "the encoder aom");
    const char *verdict = "the AVIF could not be encoded";
    if (kind == ERR_INPUT)
        verdict =
            result == AVIF_RESULT_TRUNCATED_DATA ? "truncated AVIF" : "damaged or unsupported AVIF";
    error_set(err, kind, "%s: %s", verdict, libavif.avifResultToString(result));
    return diagnostics && diagnostics->error[0] && error_hint(err, "%s", diagnostics->error);
}
