/* Our own encoder and libjpeg-turbo write the same bytes. Ours is used wherever it can be. */
#include "codec/jpeg/encoder/encoder.h"
#include "codec/jpeg/optimal_code.h"
#include "codec/jpeg/write_head.h"
#include "codec/jpeg/writing.h"
#include "codec/sniff.h"

/* Either encoder's tables, and its rows for each column of each component. */
enum { ENCODER_FIXED_MEMORY = 128 << 10, ENCODER_ROWS = 32 };
enum { FINE_QUALITY = 90 };

typedef struct {
    OwnEncoder own;
    LibraryEncoder library;
    bool uses_own;
    Buffer file;
} JpegEncoder;

static void release(void *state)
{
    JpegEncoder *encoder = state;
    own_encoder_free(&encoder->own);
    library_encoder_free(&encoder->library);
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
    enum { PLAIN_SAMPLES_A_BYTE = 32, MOST_GROWTH = 8 };
    size_t noisy =
        target->options->quality > FINE_QUALITY ? size_add(samples, samples / 2) : samples / 3 * 2;
    const Probe *source = target->source;
    if (source->file.size == 0)
        return noisy;
    size_t enlargement = (size_t)(shape_pixels(target->shape) / shape_pixels(source->shape)) + 1;
    size_t grown = size_mul(source->file.size, size_mul(enlargement, MOST_GROWTH));
    return min_size(noisy, size_add(grown, samples / PLAIN_SAMPLES_A_BYTE));
}

/* What is held until the Huffman tables can be made: the library's coefficients, or our tokens.
 * Those take less, except for noise at a fine quality, where long values need a second token. */
static size_t held_size(const WriteOptions *options, size_t samples)
{
    size_t coefficients = size_mul(samples, sizeof(JCOEF));
    return size_add(coefficients, options->quality > FINE_QUALITY ? samples / 2 : 0);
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
        memory = size_add(memory, held_size(options, samples));
    return size_add(memory, likely_file_size(target, samples));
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

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    JpegEncoder *encoder = state;
    if (!jpeg_can_hold(target->shape))
        return error_set(err, ERR_OUTPUT,
                         "%dx%d is over JPEG's limit of %d pixels a side; PNG can hold it",
                         target->shape.width, target->shape.height, JPEG_MAX_SIDE);
    Encoding encoding = describe(target);
    const EncoderKernels *kernels = jpeg_avx2_encoder_kernels();
    encoder->uses_own = kernels && encoding.kind != ENCODING_NONE;
    if (!encoder->uses_own)
        return library_encoder_start(&encoder->library, target, metadata, &encoder->file, err);
    Bytes head;
    return write_head(encoder, target, metadata, &head, err) &&
           own_encoder_start(&encoder->own, kernels, target->shape, &encoding, &encoder->file, err);
}

static bool take_rows(void *state, const Image *rows, Error *err)
{
    JpegEncoder *encoder = state;
    return encoder->uses_own ? own_encoder_rows(&encoder->own, rows, err)
                             : library_encoder_rows(&encoder->library, rows, err);
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    JpegEncoder *encoder = state;
    bool ok = encoder->uses_own ? own_encoder_finish(&encoder->own, err)
                                : library_encoder_finish(&encoder->library, err);
    *file = buffer_bytes(&encoder->file);
    return ok;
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
