#include "codec/jpeg/library_decoder.h"

/* The library stores an aligned row of colours past the cache, which costs more than copying it. */
enum { MISALIGNMENT = 8 };
/* Chroma is interpolated as if a crop's edges were the picture's, which reaches this far in. */
enum { CROP_MARGIN = 2 };
enum { SMALLEST_SCALE = 8 };

static void release(void *state)
{
    LibraryDecoder *decoder = state;
    jpeg_reading_close(&decoder->reading);
    buffer_free(&decoder->scratch);
}

static void read_row(j_decompress_ptr library, uint8_t *row)
{
    if (jpeg_read_scanlines(library, &row, 1) != 1)
        ERREXIT(library, JERR_TOO_LITTLE_DATA);
}

/* With larger factors, some versions garble a reduced picture after a crop or a skip. */
static bool can_leave_out(j_decompress_ptr library)
{
    return library->max_h_samp_factor <= 2 && library->max_v_samp_factor <= 2;
}

/* The coded data of the rows is still decoded, unless the picture's last row is among them. */
static void skip_rows(LibraryDecoder *decoder, int count)
{
    j_decompress_ptr library = &decoder->reading.library;
    if (count > 0 && can_leave_out(library)) {
        jpeg_skip_scanlines(library, (JDIMENSION)count);
        return;
    }
    for (int i = 0; i < count; i++)
        read_row(library, decoder->row);
}

/* Narrows the library's rows towards the region, and returns the first column that they hold. */
static int crop_columns(j_decompress_ptr library, Rect region)
{
    if (!can_leave_out(library))
        return 0;
    int left = max_int(region.x - CROP_MARGIN, 0);
    int right = min_int(region.x + region.width + CROP_MARGIN, (int)library->output_width);
    JDIMENSION first = (JDIMENSION)left, width = (JDIMENSION)(right - left);
    jpeg_crop_scanline(library, &first, &width);
    return (int)first;
}

static bool start_library(LibraryDecoder *decoder, const Probe *probe, const DecodeRequest *request,
                          Warnings *warnings, Error *err)
{
    JpegReading *reading = &decoder->reading;
    j_decompress_ptr library = &reading->library;
    jpeg_reading_open(reading, probe, decoder->options, warnings);
    if (probe->is_cmyk)
        library->out_color_space = JCS_CMYK;
    else
        library->out_color_space =
            request->luma || probe->shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    library->scale_num = 1;
    library->scale_denom = (unsigned)request->reduction;
    jpeg_start_decompress(library);

    Rect region = request->region;
    size_t channels = (size_t)library->output_components;
    decoder->left_at = (size_t)(region.x - crop_columns(library, region)) * channels;
    if (!buffer_reserve(&decoder->scratch, MISALIGNMENT + library->output_width * channels, err))
        return false;
    decoder->row = decoder->scratch.data + MISALIGNMENT;
    skip_rows(decoder, region.y);
    return true;
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    LibraryDecoder *decoder = state;
    decoder->options = decoding->options;
    decoder->cmyk_transform = decoding->cmyk_transform;
    decoder->reading.check_codes = decoding->probe->jpeg.scans_followed;
    decoder->reading.trap.err = err;
    if (setjmp(decoder->reading.trap.escape))
        return false;
    return start_library(decoder, decoding->probe, decoding->request, decoding->warnings, err);
}

static void read_region_row(LibraryDecoder *decoder, uint8_t *out, Shape shape)
{
    j_decompress_ptr library = &decoder->reading.library;
    if (shape.channels == 1 && (int)library->output_width == shape.width) {
        read_row(library, out);
        return;
    }
    read_row(library, decoder->row);
    const uint8_t *wanted = decoder->row + decoder->left_at;
    if (library->out_color_space == JCS_CMYK)
        cmyk_convert(decoder->cmyk_transform, wanted, out, shape.width);
    else
        memcpy(out, wanted, (size_t)shape_row_bytes(shape));
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    LibraryDecoder *decoder = state;
    decoder->reading.trap.err = err;
    if (setjmp(decoder->reading.trap.escape))
        return false;
    for (int y = 0; y < rows->shape.height; y++)
        read_region_row(decoder, image_row(rows, y), rows->shape);
    return true;
}

static void read_last_row(LibraryDecoder *decoder)
{
    j_decompress_ptr library = &decoder->reading.library;
    int left = (int)(library->output_height - library->output_scanline);
    if (left == 0)
        return;
    skip_rows(decoder, left - 1);
    read_row(library, decoder->row);
}

static bool read_to_end(LibraryDecoder *decoder, Error *err)
{
    decoder->reading.trap.err = err;
    if (setjmp(decoder->reading.trap.escape))
        return false;
    if (!jpeg_input_complete(&decoder->reading.library))
        read_last_row(decoder);
    jpeg_reading_find_end(&decoder->reading);
    return true;
}

/* Coded data is left over when it is padded, but also when a bad code has put the decoder out of
 * step. A second, slower pass tells which. */
static bool check_codes(LibraryDecoder *decoder, Error *err)
{
    JpegReading *reading = &decoder->reading;
    const DecodeRequest least = {
        .luma = reading->probe->has_luma, .reduction = SMALLEST_SCALE, .region = {0, 0, 1, 1}};
    reading->check_codes = true;
    reading->trap.err = err;
    if (setjmp(reading->trap.escape))
        return false;
    return start_library(decoder, reading->probe, &least, reading->warnings, err) &&
           read_to_end(decoder, err);
}

static bool finish_picture(void *state, Error *err)
{
    LibraryDecoder *decoder = state;
    JpegReading *reading = &decoder->reading;
    bool sound = read_to_end(decoder, err);
    if (sound && reading->leftovers && !reading->check_codes)
        sound = check_codes(decoder, err);
    jpeg_reading_close(reading);
    return sound;
}

const FormatDecoder jpeg_library_decoder = {
    .state = {sizeof(LibraryDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = finish_picture,
};
