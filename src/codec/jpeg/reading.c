#include "codec/jpeg/reading.h"

/* The library's fast path wants 512 bytes at hand for each block of an MCU. */
enum { SLOW_PATH_FEED = 500 };
/* What has been searched is decoded while it is still in the cache. */
enum { MAX_FEED = 256 << 10 };
/* More than the library takes from a piece before it decodes it. */
enum { READ_AHEAD = 32 };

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
    case JWRN_JFIF_MAJOR: /* after the picture, where it means nothing */
        break;
    default: /* its name depends on how the library was built */
        report_missing_data(reading, "damaged JPEG: bad arithmetic code");
    }
}

static bool is_table(int marker)
{
    return marker_is_frame(marker) || marker == MARKER_DQT || marker == MARKER_DHT ||
           marker == MARKER_DAC || marker == MARKER_DRI;
}

/* Metadata and stray bytes are the probe's business, and the library is spared them. An ordinary
 * scan is not searched for its end: it takes the rest of the file. */
static Bytes next_segment(JpegReading *reading)
{
    SegmentReader *reader = &reading->segments;
    JpegSegment segment;
    while (segment_read(reader, &segment)) {
        if (is_table(segment.marker))
            return segment.whole;
        if (segment.marker == MARKER_SOS) {
            Bytes rest = bytes_after(reader->file, reader->at);
            size_t size = reading->probe->jpeg.scans_followed ? coded_data_size(rest) : rest.size;
            reader->at += size;
            return (Bytes){segment.whole.data, segment.whole.size + size};
        }
    }
    return (Bytes){0};
}

/* An arithmetic scan leaves out its last zero bytes, and its decoder makes up any number of them
 * without a word. Needing them before the last row of blocks, or more than a few, shows a cut. */
static Bytes make_up_end(JpegReading *reading)
{
    const struct jpeg_decompress_struct *library = &reading->library;
    bool was_padded = reading->ran_out;
    reading->ran_out = !reading->probe->jpeg.has_end_marker;
    if (reading->ran_out && library->arith_code) {
        JDIMENSION rows_left = library->total_iMCU_rows - library->input_iMCU_row;
        if (rows_left > (was_padded ? 0 : 1))
            report_damage(reading, JPEG_TRUNCATED);
        if (!was_padded)
            return LITERAL("\0\0\0\0");
    }
    return LITERAL("\xff\xd9");
}

/* Where the codes are not all checked, those around a run of ones still are, since that is what
 * bad codes look like: the library takes its slow path as the end of a piece draws near. */
static size_t piece_size(const JpegReading *reading)
{
    Bytes unfed = reading->unfed;
    if (reading->check_codes)
        return min_size(unfed.size, SLOW_PATH_FEED);
    Bytes sixteen_ones = LITERAL("\xff\0\xff\0");
    Bytes rest = {unfed.data, min_size(unfed.size, MAX_FEED)};
    for (const uint8_t *found; rest.size && (found = memchr(rest.data, 0xff, rest.size));) {
        size_t at = (size_t)(found - unfed.data);
        if (bytes_start_with(bytes_after(unfed, at), sixteen_ones))
            return min_size(unfed.size, at + READ_AHEAD);
        rest = bytes_after(rest, (size_t)(found - rest.data) + 1);
    }
    return min_size(unfed.size, MAX_FEED);
}

static boolean feed(j_decompress_ptr library)
{
    JpegReading *reading = library->client_data;
    if (reading->unfed.size == 0)
        reading->unfed = next_segment(reading);
    if (reading->unfed.size == 0)
        reading->unfed = make_up_end(reading);
    size_t size = piece_size(reading);
    reading->source.next_input_byte = reading->unfed.data;
    reading->source.bytes_in_buffer = size;
    reading->unfed = bytes_after(reading->unfed, size);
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
    Bytes file = without_zero_tail(probe->file);
    if (probe->jpeg.scans_followed)
        file.size = min_size(file.size, probe->jpeg.scans_end);
    reading->segments = segment_reader(file);
    reading->unfed.size = 0;
    reading->ran_out = reading->leftovers = false;
    reading->damaged = probe->jpeg.lacks_scans;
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
