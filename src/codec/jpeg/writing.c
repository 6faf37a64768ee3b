#include "codec/jpeg/writing.h"

#include "codec/jpeg/write_head.h"

enum { ROWS_A_CALL = 32, MIN_OUTPUT_ROOM = 64 << 10 };

/* Hands the library all the room after what is written. */
static void offer_room(j_compress_ptr library)
{
    LibraryEncoder *encoder = library->client_data;
    Buffer *file = encoder->file;
    if (!buffer_reserve(file, file->size + MIN_OUTPUT_ROOM, encoder->trap.err))
        jpeg_trap_escape(&encoder->trap);
    encoder->destination.next_output_byte = file->data + file->size;
    encoder->destination.free_in_buffer = file->capacity - file->size;
}

static boolean on_full(j_compress_ptr library)
{
    LibraryEncoder *encoder = library->client_data;
    encoder->file->size = encoder->file->capacity;
    offer_room(library);
    return TRUE;
}

static void count_written(j_compress_ptr library)
{
    LibraryEncoder *encoder = library->client_data;
    encoder->file->size = encoder->file->capacity - encoder->destination.free_in_buffer;
}

static void connect_library(LibraryEncoder *encoder, Error *err)
{
    encoder->library.err = jpeg_trap_init(&encoder->trap, ERR_OUTPUT, "cannot encode JPEG");
    encoder->trap.err = err;
    encoder->library.client_data = encoder;
    encoder->destination = (struct jpeg_destination_mgr){.init_destination = offer_room,
                                                         .empty_output_buffer = on_full,
                                                         .term_destination = count_written};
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

bool library_encoder_start(LibraryEncoder *encoder, const Target *target, const Metadata *metadata,
                           Buffer *file, Error *err)
{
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
    encoder->file = file;
    file->size = 0;
    jpeg_start_compress(library, TRUE);
    count_written(library);
    if (!jpeg_append_metadata(file, metadata, target->warnings, err))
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

bool library_encoder_rows(LibraryEncoder *encoder, const Image *rows, Error *err)
{
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    write_rows(&encoder->library, rows);
    return true;
}

bool library_encoder_finish(LibraryEncoder *encoder, Error *err)
{
    encoder->trap.err = err;
    if (setjmp(encoder->trap.escape))
        return false;
    jpeg_finish_compress(&encoder->library);
    return true;
}

void library_encoder_free(LibraryEncoder *encoder)
{
    jpeg_destroy_compress(&encoder->library);
}
