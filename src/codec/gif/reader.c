#include "codec/gif/reader.h"

#include <errno.h>

#include "codec/gif/gif_codec.h"
#include "core/bytes.h"

// clang-format off
#define GIF_FUNCTIONS(X) \
    X(DGifOpen) X(DGifCloseFile) X(DGifGetRecordType) X(DGifGetImageHeader) X(DGifGetLine) \
    X(DGifGetCodeNext) X(DGifGetExtension) X(DGifGetExtensionNext) X(DGifExtensionToGCB) \
    X(GifErrorString)
// clang-format on

static struct {
    GIF_FUNCTIONS(LIBRARY_POINTER)
} giflib;
static const char *const names[] = {GIF_FUNCTIONS(LIBRARY_NAME) NULL};

SharedLibrary gif_library = {
    .soname = "libgif.so.7", .package = "libgif7", .names = names, .functions = &giflib};

static int give_bytes(GifFileType *gif, GifByteType *to, int wanted)
{
    GifReader *reader = gif->UserData;
    size_t size = min_size((size_t)wanted, reader->rest.size);
    memcpy(to, reader->rest.data, size);
    reader->rest = (Bytes){reader->rest.data + size, reader->rest.size - size};
    reader->ran_out |= size < (size_t)wanted;
    return (int)size;
}

static bool explain(const GifReader *reader, int code, Error *err)
{
    if (reader->ran_out)
        return error_set(err, ERR_INPUT, "truncated GIF: picture data is missing");
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM || errno == ENOMEM)
        return error_out_of_memory(err);
    if (code == D_GIF_ERR_READ_FAILED) /* no read did fail, and giflib has no other word for this */
        return error_set(err, ERR_INPUT, "damaged GIF: its LZW codes stand for over 256 colours");
    const char *cause = giflib.GifErrorString(code);
    return error_set(err, ERR_INPUT, "damaged GIF: %s", cause ? cause : "it cannot be decoded");
}

bool gif_explain(const GifReader *reader, Error *err)
{
    return explain(reader, reader->gif->Error, err);
}

/* XMP is not cut into blocks. It is followed by bytes that lead a reader of blocks to its end. */
static Bytes without_landing(Bytes packet)
{
    const uint8_t *landing = bytes_find(packet, LITERAL("\x01\xff\xfe"));
    return (Bytes){packet.data, landing ? (size_t)(landing - packet.data) : 0};
}

static void note_extension(GifReader *reader, int code, Bytes blocks)
{
    const Bytes profile_label = LITERAL("\x0bICCRGBG1012"), xmp_label = LITERAL("\x0bXMP DataXMP");
    GraphicsControlBlock control;
    if (code == GRAPHICS_EXT_FUNC_CODE &&
        giflib.DGifExtensionToGCB(blocks.data[0], blocks.data + 1, &control))
        reader->transparent_index = control.TransparentColor;
    if (code == COMMENT_EXT_FUNC_CODE && reader->comment_blocks.size)
        reader->has_more_comments = true;
    else if (code == COMMENT_EXT_FUNC_CODE)
        reader->comment_blocks = blocks;
    if (code != APPLICATION_EXT_FUNC_CODE)
        return;
    if (!reader->profile_blocks.size && bytes_start_with(blocks, profile_label))
        reader->profile_blocks = bytes_after(blocks, profile_label.size);
    if (!reader->xmp.size && bytes_start_with(blocks, xmp_label))
        reader->xmp = without_landing(bytes_after(blocks, xmp_label.size));
}

static bool read_extension(GifReader *reader)
{
    const uint8_t *start = reader->rest.data;
    int code = 0;
    GifByteType *block = NULL;
    bool ok = giflib.DGifGetExtension(reader->gif, &code, &block);
    while (ok && block)
        ok = giflib.DGifGetExtensionNext(reader->gif, &block);
    if (ok) /* the blocks follow the code */
        note_extension(reader, code, (Bytes){start + 1, (size_t)(reader->rest.data - start) - 1});
    return ok;
}

/* Some writers end a block with one zero too many, which giflib takes for damage. */
static bool read_record_type(GifReader *reader, GifRecordType *type)
{
    while (reader->rest.size > 1 && reader->rest.data[0] == 0)
        reader->rest = bytes_after(reader->rest, 1);
    return giflib.DGifGetRecordType(reader->gif, type);
}

GifPlace gif_next_frame(GifReader *reader)
{
    reader->transparent_index = NO_TRANSPARENT_COLOR;
    for (GifRecordType type; read_record_type(reader, &type);) {
        if (type == TERMINATE_RECORD_TYPE)
            return GIF_AT_END;
        if (type == IMAGE_DESC_RECORD_TYPE)
            return giflib.DGifGetImageHeader(reader->gif) ? GIF_AT_FRAME : GIF_AT_FAULT;
        if (!read_extension(reader))
            break;
    }
    return GIF_AT_FAULT;
}

static const ColorMapObject *colour_map(const GifReader *reader)
{
    return reader->gif->Image.ColorMap ? reader->gif->Image.ColorMap : reader->gif->SColorMap;
}

bool gif_open(GifReader *reader, Bytes file, Error *err)
{
    int code = 0;
    *reader = (GifReader){.rest = file};
    errno = 0; /* giflib reports some lack of memory as damage */
    reader->gif = giflib.DGifOpen(reader, give_bytes, &code);
    if (!reader->gif)
        return explain(reader, code, err);
    GifPlace place = gif_next_frame(reader);
    if (place == GIF_AT_FAULT)
        return gif_explain(reader, err);
    if (place == GIF_AT_END || gif_frame(reader).width == 0 || gif_frame(reader).height == 0)
        return error_set(err, ERR_INPUT, "damaged GIF: it has no picture");
    return colour_map(reader) || error_set(err, ERR_INPUT, "damaged GIF: it has no palette");
}

void gif_close(GifReader *reader)
{
    if (reader->gif)
        giflib.DGifCloseFile(reader->gif, NULL);
    reader->gif = NULL;
}

bool gif_read_row(GifReader *reader, uint8_t *indices)
{
    return giflib.DGifGetLine(reader->gif, indices, reader->gif->Image.Width);
}

bool gif_skip_pixels(GifReader *reader)
{
    for (GifByteType *block; giflib.DGifGetCodeNext(reader->gif, &block);)
        if (!block)
            return true;
    return false;
}

Rect gif_frame(const GifReader *reader)
{
    const GifImageDesc *frame = &reader->gif->Image;
    return (Rect){frame->Left, frame->Top, frame->Width, frame->Height};
}

/* Indices beyond the map are black. */
Palette gif_palette(const GifReader *reader)
{
    const ColorMapObject *map = colour_map(reader);
    Palette palette = {.count = MAX_COLOURS};
    for (int i = 0; i < MAX_COLOURS; i++) {
        GifColorType colour = i < map->ColorCount ? map->Colors[i] : (GifColorType){0};
        uint8_t alpha = i == reader->transparent_index ? 0 : 255;
        memcpy(palette.colours[i], (uint8_t[]){colour.Red, colour.Green, colour.Blue, alpha}, 4);
    }
    return palette;
}
