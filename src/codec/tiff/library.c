#include "codec/tiff/library.h"

#include <errno.h>
#include <stdio.h>

#include "codec/tiff/tiff_codec.h"
#include "core/bytes.h"

TiffFunctions libtiff;
static const char *const names[] = {TIFF_FUNCTIONS(LIBRARY_NAME) NULL};

/* A few messages belong to no file. */
static void silence(void)
{
    libtiff.TIFFSetErrorHandler(NULL);
    libtiff.TIFFSetWarningHandler(NULL);
}

SharedLibrary tiff_library = {.soname = "libtiff.so.6",
                              .package = "libtiff6",
                              .names = names,
                              .functions = &libtiff,
                              .setup = silence};

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t wanted)
{
    TiffFile *file = handle;
    Bytes rest = bytes_after(file->bytes, file->position);
    size_t size = min_size((size_t)wanted, rest.size);
    if (size)
        memcpy(to, rest.data, size);
    file->position += size;
    return (tmsize_t)size;
}

static tmsize_t write_bytes(thandle_t handle, void *from, tmsize_t size)
{
    TiffFile *file = handle;
    file->position += (uint64_t)size;
    bool ok = !file->written || buffer_append(file->written, from, (size_t)size, &file->fault);
    return ok ? size : -1;
}

static toff_t size_of(thandle_t handle)
{
    const TiffFile *file = handle;
    return file->bytes.data ? file->bytes.size : file->position;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    TiffFile *file = handle;
    offset += origin == SEEK_SET ? 0 : origin == SEEK_CUR ? file->position : size_of(handle);
    return file->position = offset;
}

static int map(thandle_t handle, void **start, toff_t *size)
{
    const TiffFile *file = handle;
    *start = (void *)file->bytes.data;
    *size = file->bytes.size;
    return 1;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

__attribute__((format(printf, 4, 0))) static int
note_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    Error *fault = &((TiffFile *)handle)->fault;
    if (fault->kind == ERR_NONE) {
        fault->kind = errno == ENOMEM ? ERR_MEMORY : ERR_INPUT;
        vsnprintf(fault->message, sizeof fault->message, format, arguments);
    }
    return 1;
}

/* The fax and JPEG decoders only warn when they make up pixels. Other warnings are about tags. */
__attribute__((format(printf, 4, 0))) static int
note_warning(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    bool is_damage = module && (strstr(module, "Fax") || strcmp(module, "JPEGLib") == 0);
    /* A tile may be coded smaller than it is stated, at the picture's edge. A strip may not. */
    is_damage |= strstr(format, "Improper JPEG strip") && !libtiff.TIFFIsTiled(tiff);
    return (!is_damage && errno != ENOMEM) || note_error(tiff, handle, module, format, arguments);
}

static bool open_file(TiffFile *file, Bytes bytes, const char *mode, Error *err)
{
    tiff_close(file);
    *file = (TiffFile){.bytes = bytes};
    errno = 0; /* only this tells a lack of memory from damage */
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();
    if (!options)
        return error_out_of_memory(err);
    libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, file);
    libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, file);
    file->tiff = libtiff.TIFFClientOpenExt("TIFF", mode, file, read_bytes, write_bytes, seek,
                                           close_nothing, size_of, map, NULL, options);
    libtiff.TIFFOpenOptionsFree(options);
    return file->tiff || tiff_explain(file, err);
}

bool tiff_open_page(TiffFile *file, Bytes bytes, size_t directory, Error *err)
{
    const char *header_only = "rh";
    if (!open_file(file, bytes, header_only, err))
        return false;
    ifd_open_tiff(bytes, &file->tags);
    file->directory = directory;
    if (!libtiff.TIFFSetSubDirectory(file->tiff, directory) || file->fault.kind == ERR_MEMORY)
        return tiff_explain(file, err);
    file->fault.kind = ERR_NONE; /* it was about a tag that can be done without */
    return true;
}

bool tiff_open_for_writing(TiffFile *file, Error *err)
{
    return open_file(file, (Bytes){0}, "w", err);
}

void tiff_close(TiffFile *file)
{
    file->written = NULL;
    if (file->tiff)
        libtiff.TIFFClose(file->tiff);
    file->tiff = NULL;
}

int tiff_short_field(const TiffFile *file, uint32_t tag)
{
    uint16_t value = 0;
    libtiff.TIFFGetFieldDefaulted(file->tiff, tag, &value);
    return value;
}

bool tiff_read_block(const TiffFile *file, uint32_t block, uint8_t *to, size_t size)
{
    return (libtiff.TIFFIsTiled(file->tiff)
                ? libtiff.TIFFReadEncodedTile
                : libtiff.TIFFReadEncodedStrip)(file->tiff, block, to, (tmsize_t)size) > 0;
}

bool tiff_explain(TiffFile *file, Error *err)
{
    const char *cause = file->fault.kind ? file->fault.message : "libtiff gives no cause";
    if (file->fault.kind == ERR_MEMORY)
        return error_out_of_memory(err);
    if (!file->bytes.data)
        return error_set(err, ERR_OUTPUT, "libtiff could not compress the picture: %s", cause);
    return error_set(err, ERR_INPUT, "damaged TIFF: %s", cause);
}
