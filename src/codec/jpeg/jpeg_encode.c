#include <stdlib.h>

#include "codec/jpeg/library.h"
#include "codec/jpeg/write_head.h"
#include "codec/sniff.h"

enum { ROWS_A_CALL = 32, MIN_OUTPUT_ROOM = 64 << 10 };
/* libjpeg-turbo's tables, and its rows for each column of each component. */
enum { ENCODER_FIXED_MEMORY = 128 << 10, ENCODER_ROWS = 32 };

struct JpegEncoder {
    const WriteOptions *options;
    struct jpeg_compress_struct library;
    JpegTrap trap;
    struct jpeg_destination_mgr destination;
    Buffer file;
};

/* Hands the library all the room after what is written. */
static void offer_room(j_compress_ptr library)
{
    JpegEncoder *encoder = library->client_data;
    Buffer *file = &encoder->file;
    if (!buffer_reserve(file, file->size + MIN_OUTPUT_ROOM, encoder->trap.err))
        jpeg_trap_escape(&encoder->trap);
    encoder->destination.next_output_byte = file->data + file->size;
    encoder->destination.free_in_buffer = file->capacity - file->size;
}

static boolean on_full(j_compress_ptr library)
{
    JpegEncoder *encoder = library->client_data;
    encoder->file.size = encoder->file.capacity;
    offer_room(library);
    return TRUE;
}

static void count_written(j_compress_ptr library)
{
    JpegEncoder *encoder = library->client_data;
    encoder->file.size = encoder->file.capacity - encoder->destination.free_in_buffer;
}

JpegEncoder *jpeg_encoder_create(const WriteOptions *options, Error *err)
{
    JpegEncoder *encoder = allocate_zeroed(sizeof *encoder, err);
    if (!encoder)
        return NULL;
    encoder->options = options;
    encoder->library.err = jpeg_trap_init(&encoder->trap, ERR_OUTPUT, "cannot encode JPEG");
    encoder->library.client_data = encoder;
    encoder->destination = (struct jpeg_destination_mgr){.init_destination = offer_room,
                                                         .empty_output_buffer = on_full,
                                                         .term_destination = count_written};
    return encoder;
}

void jpeg_encoder_destroy(JpegEncoder *encoder)
{
    if (!encoder)
        return;
    jpeg_destroy_compress(&encoder->library);
    buffer_free(&encoder->file);
    free(encoder);
}

void jpeg_encoder_trim(JpegEncoder *encoder, size_t limit)
{
    jpeg_destroy_compress(&encoder->library);
    buffer_trim(&encoder->file, limit);
}

/* The output's size cannot be known beforehand. This is ample for noise, unless the input's size
 * shows that the picture is far plainer than that. */
static size_t likely_file_size(const WriteOptions *options, const Target *target, size_t samples)
{
    enum { FINE_QUALITY = 90, PLAIN_SAMPLES_A_BYTE = 32, MOST_GROWTH = 8 };
    size_t noisy =
        options->quality > FINE_QUALITY ? size_add(samples, samples / 2) : samples / 3 * 2;
    const Probe *source = target->source;
    if (source->file.size == 0)
        return noisy;
    size_t enlargement = (size_t)(shape_pixels(target->shape) / shape_pixels(source->shape)) + 1;
    size_t grown = size_mul(source->file.size, size_mul(enlargement, MOST_GROWTH));
    return min_size(noisy, size_add(grown, samples / PLAIN_SAMPLES_A_BYTE));
}

size_t jpeg_encode_memory(const WriteOptions *options, const Target *target)
{
    Shape shape = target->shape;
    size_t samples = size_mul((size_t)shape_row_bytes(shape), (size_t)shape.height);
    if (shape.channels > 1 && encode_subsamples(options))
        samples /= 2;
    size_t memory = ENCODER_FIXED_MEMORY + (size_t)shape_row_bytes(shape) * ENCODER_ROWS;
    if (options->progressive || options->optimize)
        memory = size_add(memory, size_mul(samples, sizeof(JCOEF)));
    return size_add(memory, likely_file_size(options, target, samples));
}

static void configure(j_compress_ptr library, Shape shape, const WriteOptions *options)
{
    library->mem->max_memory_to_use = 0; /* whatever JPEGMEM says */
    library->image_width = (JDIMENSION)shape.width;
    library->image_height = (JDIMENSION)shape.height;
    library->input_components = shape.channels;
    library->in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(library);
    jpeg_set_quality(library, options->quality, TRUE);
    library->dct_method = JDCT_ISLOW;
    library->write_JFIF_header = FALSE;
    library->optimize_coding = options->optimize;
    if (!encode_subsamples(options))
        library->comp_info[0].h_samp_factor = library->comp_info[0].v_samp_factor = 1;
    if (options->progressive)
        jpeg_simple_progression(library);
}

bool jpeg_encode_start(JpegEncoder *encoder, const Target *target, const Metadata *metadata,
                       Error *err)
{
    if (!jpeg_can_hold(target->shape))
        return error_set(err, ERR_OUTPUT,
                         "%dx%d is over JPEG's limit of %d pixels a side; PNG can hold it",
                         target->shape.width, target->shape.height, JPEG_MAX_SIDE);
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    /* A used object would keep the last picture's optimised tables. */
    j_compress_ptr library = &encoder->library;
    jpeg_destroy_compress(library);
    jpeg_create_compress(library);
    library->dest = &encoder->destination;
    configure(library, target->shape, encoder->options);

    /* The library writes the signature now, and its tables only with the first row. */
    encoder->file.size = 0;
    jpeg_start_compress(library, TRUE);
    count_written(library);
    if (!jpeg_append_metadata(&encoder->file, metadata, target->warnings, err))
        return false;
    offer_room(library);
    return true;
}

static void write_rows(j_compress_ptr library, const Image *rows)
{
    for (int y = 0; y < rows->shape.height; y += ROWS_A_CALL) {
        JSAMPROW pointers[ROWS_A_CALL];
        int count = min_int(ROWS_A_CALL, rows->shape.height - y);
        for (int i = 0; i < count; i++)
            pointers[i] = image_row(rows, y + i);
        jpeg_write_scanlines(library, pointers, (JDIMENSION)count);
    }
}

bool jpeg_encode_rows(JpegEncoder *encoder, const Image *rows, Error *err)
{
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    write_rows(&encoder->library, rows);
    return true;
}

bool jpeg_encode_finish(JpegEncoder *encoder, Bytes *file, Error *err)
{
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    jpeg_finish_compress(&encoder->library);
    *file = buffer_bytes(&encoder->file);
    return true;
}

bool jpeg_encode_head(JpegEncoder *encoder, const Target *target, const Metadata *metadata,
                      Bytes *head, Error *err)
{
    Buffer *file = &encoder->file;
    file->size = 0;
    if (!buffer_append_bytes(file, JPEG_SIGNATURE, err) ||
        !jpeg_append_metadata(file, metadata, target->warnings, err) ||
        !jpeg_append_baseline_headers(file, target->shape, encoder->options, err))
        return false;
    *head = buffer_bytes(file);
    return true;
}
