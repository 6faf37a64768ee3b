#include "codec/jpeg/reading.h"

/* The library's fast path wants 512 bytes at hand for each block of an MCU. */
enum { SLOW_PATH_FEED = 500 };

static void report_damage(JpegReading *reading, const char *cause)
{
    if (!reading->allow_truncated) {
        error_set(reading->trap.err, ERR_INPUT, "%s", cause);
        jpeg_trap_escape(&reading->trap);
    }
    if (!reading->damaged)
        warnings_add(reading->warnings, "%s", cause);
    reading->damaged = true;
}

static void report_missing_data(JpegReading *reading, const char *cause)
{
    report_damage(reading, reading->ran_out ? JPEG_TRUNCATED : cause);
}

static void report_leftovers(JpegReading *reading)
{
    if (reading->damaged || (reading->ran_out && reading->library.arith_code))
        return;
    reading->leftovers = true;
    warnings_add(reading->warnings, "stray bytes after coded data; the picture may be damaged");
}

static void on_message(j_common_ptr library, int level)
{
    if (level >= 0) /* a trace */
        return;
    JpegReading *reading = library->client_data;
    switch (library->err->msg_code) {
    case JWRN_EXTRANEOUS_DATA:
        report_leftovers(reading);
        break;
    case JWRN_NOT_SEQUENTIAL:
    case JWRN_BOGUS_PROGRESSION:
        warnings_add(reading->warnings, "a scan header has wrong parameters");
        break;
    case JWRN_HIT_MARKER:
        report_missing_data(reading, "damaged JPEG: coded data ends early, as if truncated");
        break;
    case JWRN_MUST_RESYNC:
        report_missing_data(reading, "damaged JPEG: a restart marker is wrong or missing");
        break;
    case JWRN_HUFF_BAD_CODE:
        report_missing_data(reading, "damaged JPEG: bad Huffman code");
        break;
    case JWRN_JFIF_MAJOR: /* between scans, where it means nothing */
        break;
    default: /* its name depends on how the library was built */
        report_missing_data(reading, "damaged JPEG: bad arithmetic code");
    }
}

/* The probe has dealt with the header's metadata and stray bytes, so the library never sees them.
 */
static Bytes next_table(JpegReading *reading)
{
    JpegSegment segment;
    while (segment_read_in_header(&reading->header, &segment)) {
        int marker = segment.marker;
        if (marker_is_frame(marker) || marker == MARKER_DQT || marker == MARKER_DHT ||
            marker == MARKER_DAC || marker == MARKER_DRI)
            return segment.whole;
    }
    reading->stage = FEED_SCANS;
    return (Bytes){0};
}

static Bytes next_coded_data(JpegReading *reading)
{
    Bytes piece = reading->unfed;
    if (reading->check_codes)
        piece.size = min_size(piece.size, SLOW_PATH_FEED);
    reading->unfed = bytes_after(reading->unfed, piece.size);
    if (piece.size == 0) {
        reading->ran_out = !reading->probe->jpeg.has_end_marker;
        reading->stage = reading->ran_out && reading->library.arith_code ? FEED_PADDING : FEED_END;
    }
    return piece;
}

/* An arithmetic scan leaves out its last zero bytes, and its decoder makes up any number of them
 * without a word. Needing them before the last row of blocks, or more than a few, shows a cut. */
static Bytes next_after_file(JpegReading *reading)
{
    const struct jpeg_decompress_struct *library = &reading->library;
    bool padding = reading->stage == FEED_PADDING;
    JDIMENSION rows_left = library->total_iMCU_rows - library->input_iMCU_row;
    if (reading->ran_out && library->arith_code && rows_left > (padding ? 1 : 0))
        report_damage(reading, JPEG_TRUNCATED);
    reading->stage = FEED_END;
    return padding ? LITERAL("\0\0\0\0") : LITERAL("\xff\xd9");
}

static boolean feed(j_decompress_ptr library)
{
    JpegReading *reading = library->client_data;
    Bytes piece = {0};
    if (reading->stage == FEED_HEADER)
        piece = next_table(reading);
    if (reading->stage == FEED_SCANS)
        piece = next_coded_data(reading);
    if (piece.size == 0)
        piece = next_after_file(reading);
    reading->source.next_input_byte = piece.data;
    reading->source.bytes_in_buffer = piece.size;
    return TRUE;
}

static void skip_input(j_decompress_ptr library, long count)
{
    struct jpeg_source_mgr *source = library->src;
    size_t left = count > 0 ? (size_t)count : 0;
    while (left > source->bytes_in_buffer) {
        left -= source->bytes_in_buffer;
        feed(library);
    }
    source->next_input_byte += left;
    source->bytes_in_buffer -= left;
}

static void do_nothing(j_decompress_ptr library)
{
    (void)library;
}

static void start_feeding(JpegReading *reading, const Probe *probe)
{
    reading->source = (struct jpeg_source_mgr){.next_input_byte = probe->file.data,
                                               .bytes_in_buffer = MARKER_SIZE,
                                               .init_source = do_nothing,
                                               .fill_input_buffer = feed,
                                               .skip_input_data = skip_input,
                                               .resync_to_restart = jpeg_resync_to_restart,
                                               .term_source = do_nothing};
    reading->library.src = &reading->source;
    reading->probe = probe;
    reading->stage = FEED_HEADER;
    reading->header = segment_reader(probe->file);
    reading->unfed = probe->jpeg.scans;
    reading->ran_out = reading->damaged = reading->leftovers = false;
}

void jpeg_reading_open(JpegReading *reading, const Probe *probe, const ReadOptions *options,
                       Warnings *warnings)
{
    static const J_COLOR_SPACE spaces[] = {[JPEG_GRAY] = JCS_GRAYSCALE,
                                           [JPEG_YCBCR] = JCS_YCbCr,
                                           [JPEG_RGB] = JCS_RGB,
                                           [JPEG_CMYK] = JCS_CMYK,
                                           [JPEG_YCCK] = JCS_YCCK};
    j_decompress_ptr library = &reading->library;
    /* A used object would lend the last file's tables to one that lacks its own. */
    jpeg_destroy_decompress(library);
    library->err = jpeg_trap_init(&reading->trap, ERR_INPUT, "damaged or unsupported JPEG");
    library->err->emit_message = on_message;
    library->client_data = reading;
    jpeg_create_decompress(library);
    library->mem->max_memory_to_use = 0; /* whatever JPEGMEM says */

    reading->warnings = warnings;
    reading->allow_truncated = options->allow_truncated;
    start_feeding(reading, probe);
    jpeg_read_header(library, TRUE);
    library->jpeg_color_space = spaces[probe->jpeg.colour];
    library->dct_method = JDCT_ISLOW;
    library->do_block_smoothing = FALSE; /* it differs between the library's versions */
}

void jpeg_reading_find_end(JpegReading *reading)
{
    reading->trap.err = &reading->harmless;
    if (setjmp(reading->trap.escape)) {
        report_leftovers(reading);
        return;
    }
    while (!jpeg_input_complete(&reading->library))
        jpeg_consume_input(&reading->library);
    if (reading->ran_out && !reading->damaged)
        warnings_add(reading->warnings, "the end marker is missing");
}

void jpeg_reading_close(JpegReading *reading)
{
    jpeg_destroy_decompress(&reading->library);
}
