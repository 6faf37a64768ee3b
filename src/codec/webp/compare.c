/* Lets --check see through the effort, and the version of libwebp, of a lossless WebP. */
#include <webp/decode.h>

#include "codec/webp/riff.h"
#include "codec/webp/webp_codec.h"

static bool is_plain_lossless(Bytes file, WebpLayout *layout)
{
    return webp_layout_read(file, layout, &(Error){0}) && layout->is_lossless &&
           !layout->frame_count && !layout->lacks_end && !layout->other_size &&
           !layout->trailer.size;
}

static bool decode_into(const WebpLayout *layout, uint8_t *pixels, size_t size)
{
    return WebPDecodeRGBAInto(layout->frame.data, layout->frame.size, pixels, size,
                              4 * layout->canvas.width);
}

bool webp_same_picture(Bytes a, Bytes b, bool *same, Error *err)
{
    WebpLayout first, second;
    *same = is_plain_lossless(a, &first) && is_plain_lossless(b, &second) &&
            shape_equal(first.canvas, second.canvas) &&
            bytes_equal(first.parts.profile, second.parts.profile) &&
            bytes_equal(first.parts.exif, second.parts.exif) &&
            bytes_equal(first.parts.xmp, second.parts.xmp);
    if (!*same)
        return true;
    size_t size = size_mul(shape_pixels(first.canvas), 4);
    Buffer both = {0};
    if (!buffer_reset(&both, size_mul(size, 2), err))
        return false;
    *same = decode_into(&first, both.data, size) && decode_into(&second, both.data + size, size) &&
            memcmp(both.data, both.data + size, size) == 0;
    buffer_free(&both);
    return true;
}
