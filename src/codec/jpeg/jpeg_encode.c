#include "codec/jpeg/library.h"
#include "codec/jpeg/optimal_code.h"
#include "codec/jpeg/write_head.h"
#include "codec/sniff.h"

enum { ROWS_A_CALL = 32, MIN_OUTPUT_ROOM = 64 << 10 };
/* libjpeg-turbo's tables, and its rows for each column of each component. */
enum { ENCODER_FIXED_MEMORY = 128 << 10, ENCODER_ROWS = 32 };

typedef struct {
    struct jpeg_compress_struct library;
    JpegTrap trap;
    struct jpeg_destination_mgr destination;
    Buffer file;
} JpegEncoder;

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

static void connect_library(JpegEncoder *encoder, Error *err)
{
    encoder->library.err = jpeg_trap_init(&encoder->trap, ERR_OUTPUT, "cannot encode JPEG");
    encoder->trap.err = err;
    encoder->library.client_data = encoder;
    encoder->destination = (struct jpeg_destination_mgr){.init_destination = offer_room,
                                                         .empty_output_buffer = on_full,
                                                         .term_destination = count_written};
}

static void release(void *state)
{
    JpegEncoder *encoder = state;
    jpeg_destroy_compress(&encoder->library);
    buffer_free(&encoder->file);
}

static bool jpeg_can_hold(Shape shape)
{
    return shape.width <= JPEG_MAX_SIDE && shape.height <= JPEG_MAX_SIDE;
}

/* The output's size cannot be known beforehand. This is ample for noise, unless the input's size
 * shows that the picture is far plainer than that. */
static size_t likely_file_size(const Target *target, size_t samples)
{
    enum { FINE_QUALITY = 90, PLAIN_SAMPLES_A_BYTE = 32, MOST_GROWTH = 8 };
    size_t noisy =
        target->options->quality > FINE_QUALITY ? size_add(samples, samples / 2) : samples / 3 * 2;
    const Probe *source = target->source;
    if (source->file.size == 0)
        return noisy;
    size_t enlargement = (size_t)(shape_pixels(target->shape) / shape_pixels(source->shape)) + 1;
    size_t grown = size_mul(source->file.size, size_mul(enlargement, MOST_GROWTH));
    return min_size(noisy, size_add(grown, samples / PLAIN_SAMPLES_A_BYTE));
}

static size_t memory_needed(const Target *target)
{
    const WriteOptions *options = target->options;
    Shape shape = target->shape;
    size_t samples = size_mul((size_t)shape_row_bytes(shape), (size_t)shape.height);
    if (shape.channels > 1 && encode_subsamples(options))
        samples /= 2;
    size_t memory = ENCODER_FIXED_MEMORY + (size_t)shape_row_bytes(shape) * ENCODER_ROWS;
    if (options->progressive || options->optimize)
        memory = size_add(memory, size_mul(samples, sizeof(JCOEF)));
    return size_add(memory, likely_file_size(target, samples));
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

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    JpegEncoder *encoder = state;
    if (!jpeg_can_hold(target->shape))
        return error_set(err, ERR_OUTPUT,
                         "%dx%d is over JPEG's limit of %d pixels a side; PNG can hold it",
                         target->shape.width, target->shape.height, JPEG_MAX_SIDE);
    connect_library(encoder, err);
    if (setjmp(encoder->trap.escape))
        return false;
    /* A used object would keep the last picture's optimised tables. */
    j_compress_ptr library = &encoder->library;
    jpeg_destroy_compress(library);
    jpeg_create_compress(library);
    library->dest = &encoder->destination;
    configure(library, target->shape, target->options);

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

static bool take_rows(void *state, const Image *rows, Error *err)
{
    JpegEncoder *encoder = state;
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    write_rows(&encoder->library, rows);
    return true;
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    JpegEncoder *encoder = state;
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    jpeg_finish_compress(&encoder->library);
    *file = buffer_bytes(&encoder->file);
    return true;
}

static Encoding describe(const Target *target)
{
    const WriteOptions *options = target->options;
    EncodingKind kind = options->optimize ? ENCODING_OPTIMISED_JPEG : ENCODING_BASELINE_JPEG;
    if (options->progressive)
        kind = ENCODING_PROGRESSIVE_JPEG;
    if (!jpeg_can_hold(target->shape) ||
        (kind != ENCODING_BASELINE_JPEG && shape_pixels(target->shape) > MAX_OPTIMAL_PIXELS))
        return (Encoding){.kind = ENCODING_NONE};
    return (Encoding){
        .kind = kind, .quality = options->quality, .subsample = encode_subsamples(options)};
}

static bool write_head(void *state, const Target *target, const Metadata *metadata, Bytes *head,
                       Error *err)
{
    JpegEncoder *encoder = state;
    Buffer *file = &encoder->file;
    Encoding encoding = describe(target);
    file->size = 0;
    if (!buffer_append_bytes(file, JPEG_SIGNATURE, err) ||
        !jpeg_append_metadata(file, metadata, target->warnings, err) ||
        !jpeg_append_headers(file, target->shape, &encoding, err))
        return false;
    *head = buffer_bytes(file);
    return true;
}

const FormatEncoder jpeg_encoder = {
    .state = {sizeof(JpegEncoder), release},
    .metadata_room = &jpeg_metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = take_rows,
    .finish = finish_picture,
    .describe = describe,
    .head = write_head,
};
