#include "codec/sniff.h"

#include <strings.h>

#include "codec/formats.h"
#include "core/bytes.h"

typedef struct {
    const char *name;
    size_t offset;
    const char *magic;
    size_t size;
} Signature;

#define SIGNATURE(name, offset, magic)                                                             \
    {                                                                                              \
        name, offset, magic, sizeof(magic) - 1                                                     \
    }

/* The first match counts. */
static const Signature foreign_signatures[] = {
    SIGNATURE("Canon raw", 0, "II*\0\x10\0\0\0CR"),
    SIGNATURE("Canon raw", 4, "ftypcrx "),
    SIGNATURE("Fujifilm raw", 0, "FUJIFILMCCD-RAW"),
    SIGNATURE("JPEG XL", 0, "\xff\x0a"),
    SIGNATURE("JPEG XL", 0, "\0\0\0\x0cJXL "),
    SIGNATURE("JPEG 2000", 0, "\0\0\0\x0cjP  "),
    SIGNATURE("JPEG 2000", 0, "\xff\x4f\xff\x51"),
    SIGNATURE("JPEG XR", 0, "II\xbc"),
    SIGNATURE("PDF", 0, "%PDF-"),
    SIGNATURE("PostScript", 0, "%!PS"),
    SIGNATURE("Photoshop PSD", 0, "8BPS"),
    SIGNATURE("OpenEXR", 0, "v/1\x01"),
    SIGNATURE("QOI", 0, "qoif"),
    SIGNATURE("ICO", 0, "\0\0\1\0"),
    SIGNATURE("HEIF sequence", 4, "ftypmsf1"),
    SIGNATURE("MP4 or QuickTime video", 4, "ftyp"),
    SIGNATURE("QuickTime video", 4, "moov"),
    SIGNATURE("QuickTime video", 4, "mdat"),
    SIGNATURE("QuickTime video", 4, "wide"),
    SIGNATURE("AVI video", 8, "AVI "),
    SIGNATURE("Matroska or WebM video", 0, "\x1a\x45\xdf\xa3"),
    SIGNATURE("MPEG video", 0, "\0\0\1\xba"),
    SIGNATURE("WAV sound", 8, "WAVE"),
    SIGNATURE("tar", 257, "ustar"),
    SIGNATURE("ZIP", 0, "PK\3\4"),
    SIGNATURE("gzip", 0, "\x1f\x8b"),
    SIGNATURE("AppleDouble", 0, "\0\5\x16\7"),
    SIGNATURE("a Git LFS pointer", 0, "version https://git-lfs"),
};

static const char *name_by_signature(Bytes file)
{
    for (size_t i = 0; i < COUNT(foreign_signatures); i++) {
        const Signature *signature = &foreign_signatures[i];
        Bytes magic = {(const uint8_t *)signature->magic, signature->size};
        if (bytes_start_with(bytes_after(file, signature->offset), magic))
            return signature->name;
    }
    return NULL;
}

static const char *name_of_text(Bytes file)
{
    char text[SNIFF_BYTES] = {0};
    memcpy(text, file.data, min_size(file.size, sizeof text - 1));
    if (text[0] == 'P' && text[1] >= '1' && text[1] <= '7' && strspn(text + 2, " \t\r\n"))
        return "Netpbm";
    const char *start = text + strspn(text, "\xef\xbb\xbf \t\r\n"); /* with UTF-8's mark */
    if (*start != '<')
        return NULL;
    if (strcasestr(start, "<html") || strcasestr(start, "<!doctype html"))
        return "HTML";
    return strstr(start, "<svg") ? "SVG" : "XML or HTML";
}

bool refuse_format(Bytes file, Error *err)
{
    if (file.size == 0)
        return error_set(err, ERR_INPUT, "the file is empty");
    if (bytes_start_with(PNG_SIGNATURE, file) || bytes_start_with(JPEG_SIGNATURE, file))
        return error_set(err, ERR_INPUT, "truncated: the file ends within its signature");

    const char *name = name_by_signature(file);
    if (!name)
        name = name_of_text(file);
    if (name && strcmp(name, "tar") == 0)
        return error_set(err, ERR_INPUT, "a tar archive is not a picture; see --tar");
    if (name)
        return error_set(err, ERR_INPUT, "%s is not supported; only %s are", name,
                         format_names("and").text);

    Bytes start = {file.data, min_size(file.size, 24)};
    if (bytes_start_with(bytes_after(file, 1), LITERAL("PNG")) ||
        bytes_find(start, LITERAL("IHDR")))
        return error_set(err, ERR_INPUT, "damaged PNG: its signature is wrong");
    return error_set(err, ERR_INPUT, "not a %s file", format_names("or").text);
}

/* Writers fill a block with zeros or ones, add a line end, or repeat JPEG's end marker. */
static bool is_padding(Bytes bytes)
{
    const Bytes fillers = LITERAL("\0\xff\xd9 \r\n");
    for (size_t i = 0; i < bytes.size; i++)
        if (!memchr(fillers.data, bytes.data[i], fillers.size))
            return false;
    return true;
}

const char *sniff_trailer(Bytes trailer)
{
    if (is_padding(trailer))
        return NULL;
    if (bytes_find(trailer, LITERAL("ftyp")))
        return "embedded video";
    if (bytes_find(trailer, LITERAL("\xff\xd8\xff")) || bytes_find(trailer, PNG_SIGNATURE))
        return "embedded pictures";
    return "appended data";
}
