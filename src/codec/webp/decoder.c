/* Decodes the first frame onto its canvas, whole: libwebp's own scaling and cropping would give
 * other pixels than the stages do. */
#include <webp/decode.h>

#include "codec/held_picture.h"
#include "codec/truncation.h"
#include "codec/webp/riff.h"
#include "codec/webp/webp_codec.h"

/* An encoder writes fewer bytes than this after the last that its picture needs. */
enum { MAX_PADDING = 16 };

/* Points the library's output at the frame's place on the canvas. */
static bool configure(WebPDecoderConfig *config, const Image *canvas, Rect place)
{
    if (!WebPInitDecoderConfig(config))
        return false;
    size_t start = (size_t)place.y * canvas->stride + (size_t)place.x * canvas->shape.channels;
    config->output.colorspace = has_alpha(canvas->shape.channels) ? MODE_RGBA : MODE_RGB;
    config->output.is_external_memory = true;
    config->output.u.RGBA =
        (WebPRGBABuffer){.rgba = canvas->pixels + start,
                         .stride = (int)canvas->stride,
                         .size = canvas->stride * (size_t)canvas->shape.height - start};
    return true;
}

/* Goes as far as the data does, and gives VP8_STATUS_SUSPENDED if the picture needs more. */
static VP8StatusCode decode_part(Bytes data, WebPDecoderConfig *config)
{
    WebPIDecoder *decoder = WebPIDecode(NULL, 0, config);
    if (!decoder)
        return VP8_STATUS_OUT_OF_MEMORY;
    VP8StatusCode status = WebPIUpdate(decoder, data.data, data.size);
    WebPIDelete(decoder);
    return status;
}

/* A flat picture may well end in many zeros, but then it needs them all. */
static VP8StatusCode decode_whole(Bytes frame, WebPDecoderConfig *config)
{
    bool ends_in_zeros = count_final_zeros(frame) > MAX_PADDING;
    if (ends_in_zeros) {
        VP8StatusCode status = decode_part((Bytes){frame.data, frame.size - MAX_PADDING}, config);
        if (status == VP8_STATUS_OUT_OF_MEMORY)
            return status;
        if (status != VP8_STATUS_SUSPENDED)
            return VP8_STATUS_SUSPENDED;
    }
    VP8StatusCode status = WebPDecode(frame.data, frame.size, config);
    bool is_damaged = status != VP8_STATUS_OK && status != VP8_STATUS_OUT_OF_MEMORY;
    return is_damaged && ends_in_zeros ? VP8_STATUS_SUSPENDED : status;
}

static void clear(const Image *canvas)
{
    memset(canvas->pixels, 0, canvas->stride * (size_t)canvas->shape.height);
}

static bool judge_damage(VP8StatusCode status, const Decoding *decoding, Error *err)
{
    static const char damaged[] = "damaged WebP: its picture data cannot be decoded";
    if (status == VP8_STATUS_SUSPENDED)
        return tolerate_truncation(decoding->options, "WebP", ENDS_IN_ZEROS, decoding->warnings,
                                   err);
    if (!decoding->options->allow_truncated)
        return error_set(err, ERR_INPUT, damaged);
    warnings_add(decoding->warnings, damaged);
    return true;
}

static bool decode(const WebpLayout *layout, const Decoding *decoding, const Image *canvas,
                   Error *err)
{
    WebPDecoderConfig config;
    if (!configure(&config, canvas, layout->place))
        return error_set(err, ERR_INPUT, "libwebp is not the version that imgkiln was built for");
    Bytes frame = layout->frame;
    if (!layout->frame_is_cut) { /* the probe has judged that */
        if (layout->frame_count)
            clear(canvas);
        VP8StatusCode status = decode_whole(frame, &config);
        if (status == VP8_STATUS_OK && layout->lacks_end && !layout->frame_count)
            warnings_add(decoding->warnings, "WebP lacks its end, but its picture is complete");
        if (status == VP8_STATUS_OK)
            return true;
        if (status == VP8_STATUS_OUT_OF_MEMORY)
            return error_out_of_memory(err);
        if (!judge_damage(status, decoding, err))
            return false;
    }
    clear(canvas);
    frame.size -= count_final_zeros(frame);
    return decode_part(frame, &config) != VP8_STATUS_OUT_OF_MEMORY || error_out_of_memory(err);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    HeldPicture *held = state;
    WebpLayout layout;
    if (!webp_layout_read(decoding->probe->file, &layout, err) ||
        !held_reset(held, layout.canvas, err) || !decode(&layout, decoding, &held->picture, err))
        return false;
    held_select(held, decoding->request->region);
    return true;
}

const FormatDecoder webp_decoder = {
    .state = {sizeof(HeldPicture), held_release},
    .start = start_picture,
    .rows = held_give_rows,
    .finish = held_finish,
};
