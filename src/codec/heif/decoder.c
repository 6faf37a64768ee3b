/* Decodes the primary picture as it is stored. The planner turns it once it is small, which is much
 * quicker than libheif's turning it whole. */
#include "codec/heif/heif_codec.h"
#include "codec/heif/library.h"
#include "codec/held_picture.h"
#include "codec/isobmff/container_probe.h"

typedef struct {
    HeldPicture held; /* a view of `image` */
    struct heif_image *image;
} HeifDecoder;

static void release(void *state)
{
    HeifDecoder *decoder = state;
    if (decoder->image)
        libheif.heif_image_release(decoder->image);
    decoder->image = NULL;
}

static bool decode_handle(struct heif_image_handle *handle, int channels, struct heif_image **image,
                          Error *err)
{
    struct heif_decoding_options *options = libheif.heif_decoding_options_alloc();
    if (!options)
        return error_out_of_memory(err);
    options->convert_hdr_to_8bit = true;
    enum heif_chroma layout =
        has_alpha(channels) ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    bool ok = heif_check(
        libheif.heif_decode_image(handle, image, heif_colorspace_RGB, layout, options), err);
    libheif.heif_decoding_options_free(options);
    return ok;
}

static bool decode(Bytes file, int channels, struct heif_image **image, Error *err)
{
    struct heif_context *context = libheif.heif_context_alloc();
    if (!context)
        return error_out_of_memory(err);
    libheif.heif_context_set_max_decoding_threads(context, 0);
    struct heif_image_handle *handle = NULL;
    bool ok = heif_check(libheif.heif_context_read_from_memory_without_copy(context, file.data,
                                                                            file.size, NULL),
                         err) &&
              heif_check(libheif.heif_context_get_primary_image_handle(context, &handle), err) &&
              decode_handle(handle, channels, image, err);
    if (handle)
        libheif.heif_image_handle_release(handle);
    libheif.heif_context_free(context);
    return ok;
}

/* Asked to ignore the crop and the turn, libheif 1.15 still applies them to the alpha. So it gets a
 * copy of the file that has neither. */
static bool decode_as_stored(const Probe *probe, struct heif_image **image, Error *err)
{
    Buffer copy = {0};
    bool ok = buffer_append_bytes(&copy, probe->file, err) && framing_remove(&copy, err) &&
              decode(buffer_bytes(&copy), probe->shape.channels, image, err);
    buffer_free(&copy);
    return ok;
}

static Image view_of(struct heif_image *image, Shape shape)
{
    int stride = 0;
    uint8_t *pixels = libheif.heif_image_get_plane(image, heif_channel_interleaved, &stride);
    shape.width = libheif.heif_image_get_width(image, heif_channel_interleaved);
    shape.height = libheif.heif_image_get_height(image, heif_channel_interleaved);
    return (Image){pixels, (size_t)stride, shape_in_colour(shape)};
}

/* Older writers left the codec's padding out of the size that they stated. */
static bool select_shown(HeldPicture *held, const HeifContainer *container, Shape wanted,
                         Error *err)
{
    enum { LARGEST_HEVC_BLOCK = 64 };
    Shape given = held->rest.shape, stated = container->stored;
    Rect crop = framing_crop(&container->framing, given.width, given.height);
    if (!held->rest.pixels || crop.width < wanted.width || crop.height < wanted.height ||
        given.width - stated.width >= LARGEST_HEVC_BLOCK ||
        given.height - stated.height >= LARGEST_HEVC_BLOCK)
        return error_set(err, ERR_INPUT, "damaged HEIC: its header says %dx%d, its picture %dx%d",
                         stated.width, stated.height, given.width, given.height);
    held_select(held, crop);
    return true;
}

/* libheif widens a narrow range only where it converts from YCbCr. */
static void widen_grays(const Image *picture)
{
    enum { BLACK = 16, SPAN = 219 };
    int channels = picture->shape.channels;
    for (int y = 0; y < picture->shape.height; y++) {
        uint8_t *pixel = image_row(picture, y);
        for (int x = 0; x < picture->shape.width; x++, pixel += channels)
            memset(pixel, clamp_byte(((pixel[0] - BLACK) * 255 + SPAN / 2) / SPAN), 3);
    }
}

/* libheif only reports that alpha is premultiplied. */
static void unpremultiply(const Image *picture)
{
    for (int y = 0; y < picture->shape.height; y++) {
        uint8_t *pixel = image_row(picture, y);
        for (int x = 0; x < picture->shape.width; x++, pixel += 4)
            for (int c = 0; c < 3 && pixel[3]; c++)
                pixel[c] = clamp_byte((pixel[c] * 255 + pixel[3] / 2) / pixel[3]);
    }
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    HeifDecoder *decoder = state;
    HeldPicture *held = &decoder->held;
    const Probe *probe = decoding->probe;
    HeifContainer container;
    release(decoder);
    if (!container_read(probe, &container, err) || !decode_as_stored(probe, &decoder->image, err))
        return false;
    held->rest = view_of(decoder->image, probe->shape);
    if (!select_shown(held, &container, probe->shape, err))
        return false;
    held_select(held, decoding->request->region);
    if (!container.hevc.chroma_format && container.nclx.given && container.nclx.narrow_range)
        widen_grays(&held->rest);
    if (container.has_alpha && container.is_premultiplied)
        unpremultiply(&held->rest);
    return true;
}

static bool finish_picture(void *state, Error *err)
{
    (void)err;
    release(state);
    return true;
}

const FormatDecoder heif_decoder = {
    .state = {sizeof(HeifDecoder), release},
    .start = start_picture,
    .rows = held_give_rows,
    .finish = finish_picture,
};
