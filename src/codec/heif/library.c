#include "codec/heif/library.h"

#include <string.h>

#include "codec/heif/heif_codec.h"

HeifFunctions libheif;
static const char *const names[] = {HEIF_FUNCTIONS(LIBRARY_NAME) NULL};

/* A plug-in that does not load shows later, as a missing decoder. */
static void load_plugins(void)
{
    libheif.heif_init(NULL);
}

SharedLibrary heif_library = {
    .soname = "libheif.so.1",
    .package = "libheif1",
    .names = names,
    .functions = &libheif,
    .setup = load_plugins,
};

uint64_t heif_library_version(void)
{
    return libheif.heif_get_version_number();
}

bool heif_check(struct heif_error result, Error *err)
{
    if (result.code == heif_error_Ok)
        return true;
    if (result.code == heif_error_Memory_allocation_error &&
        result.subcode != heif_suberror_Security_limit_exceeded)
        return error_out_of_memory(err);
    return error_set(err, ERR_INPUT, "damaged or unsupported HEIC: %.*s",
                     (int)strcspn(result.message, "\n"), result.message);
}
