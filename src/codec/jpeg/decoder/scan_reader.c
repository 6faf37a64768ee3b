#include "codec/jpeg/decoder/scan_reader.h"

#include <stdlib.h>
#include <string.h>

#include "codec/jpeg/markers.h"
#include "core/bytes.h"

/* Does the bulk of unstuff's work a vector at a time, and may go a little past `full`. */
static uint8_t *unstuff_vectors(Bytes *unread, uint8_t *to, const uint8_t *full)
{
#ifdef __SSE2__
    enum { HALF = sizeof(__m128i), STEP = 2 * HALF };
    const uint8_t *from = unread->data, *end = from + unread->size;
    while (to < full && end - from > STEP) {
        __m128i low = _mm_loadu_si128((const void *)from);
        __m128i high = _mm_loadu_si128((const void *)(from + HALF));
        _mm_storeu_si128((void *)to, low);
        _mm_storeu_si128((void *)(to + HALF), high);
        unsigned found = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(low, _mm_set1_epi8(-1))) |
                         (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(high, _mm_set1_epi8(-1)))
                             << HALF;
        if (!UNLIKELY(found)) {
            to += STEP;
            from += STEP;
            continue;
        }
        int size = __builtin_ctz(found) + 1;
        if (from[size] != 0)
            break;
        to += size;
        from += size + 1;
    }
    *unread = (Bytes){from, (size_t)(end - from)};
#else
    (void)unread, (void)full;
#endif
    return to;
}

/* Appends to the window until it is full, or a marker or the end of the data comes. */
static void unstuff(ScanReader *reader)
{
    Bytes unread = reader->unread;
    uint8_t *full = reader->window + WINDOW_BYTES,
            *to = unstuff_vectors(&unread, reader->end, full);
    bool is_at_marker = false;
    while (unread.size > 0 && to < full && !is_at_marker) {
        size_t most = min_size(unread.size, (size_t)(full - to));
        uint8_t *after = memccpy(to, unread.data, 0xff, most);
        size_t size = after ? (size_t)(after - to) : most;
        bool is_stuffed = after && size < unread.size && unread.data[size] == 0;
        is_at_marker = after && !is_stuffed;
        size -= is_at_marker;
        to += size;
        unread = bytes_after(unread, size + is_stuffed);
    }
    reader->unread = unread;
    reader->end = to;
    reader->is_at_marker = is_at_marker || unread.size == 0;
    reader->advance_at = reader->is_at_marker ? to + sizeof(uint64_t) : to - MAX_BLOCK_BYTES;
}

static void begin_interval(ScanReader *reader)
{
    memset(reader->predictions, 0, sizeof reader->predictions);
    reader->ended_blocks = 0;
    reader->mcus_to_restart = reader->interval;
    reader->bits = (BitReader){.next = reader->window};
    reader->end = reader->window;
    unstuff(reader);
}

void scan_reader_open(ScanReader *reader, Bytes data, int interval)
{
    reader->is_damaged = false;
    reader->interval = interval;
    reader->restarts = 0;
    reader->unread = data;
    begin_interval(reader);
}

const uint8_t *scan_reader_advance(ScanReader *reader, const uint8_t *next)
{
    if (reader->is_at_marker) {
        reader->is_damaged = true;
        return reader->window;
    }
    size_t kept = (size_t)(reader->end - next);
    memmove(reader->window, next, kept);
    reader->end = reader->window + kept;
    unstuff(reader);
    return reader->window;
}

unsigned scan_reader_long_step(ScanReader *reader, const HuffmanCode *code, uint64_t bits)
{
    int skipped = huffman_long_step(code, bits, &reader->long_step);
    if (skipped >= 0)
        return (unsigned)skipped;
    reader->is_damaged = true;
    reader->long_step =
        (Step){.length = 1, .rest = WORD_BITS - 1, .advance = END_OF_BLOCK, .first_advance = 1};
    return 0;
}

static ptrdiff_t bits_left(const ScanReader *reader)
{
    return (reader->end - reader->bits.next) * 8 + (ptrdiff_t)reader->bits.count;
}

bool scan_reader_is_sound(const ScanReader *reader)
{
    for (size_t i = 0; i < COUNT(reader->predictions); i++)
        if (abs(reader->predictions[i]) > INT16_MAX)
            return false;
    return !reader->is_damaged && bits_left(reader) >= 0;
}

int scan_reader_end_marker(const ScanReader *reader)
{
    bool is_at_end = reader->is_at_marker && scan_reader_is_sound(reader) && bits_left(reader) < 8;
    return is_at_end && reader->unread.size >= MARKER_SIZE ? reader->unread.data[1] : 0;
}

static void restart(ScanReader *reader)
{
    if (scan_reader_end_marker(reader) == MARKER_RST0 + reader->restarts++ % 8)
        reader->unread = bytes_after(reader->unread, MARKER_SIZE);
    else
        reader->is_damaged = true;
    begin_interval(reader);
}

int scan_reader_begin_run(ScanReader *reader, int mcus)
{
    if (reader->interval == 0)
        return mcus;
    if (reader->mcus_to_restart == 0)
        restart(reader);
    int run = min_int(mcus, reader->mcus_to_restart);
    reader->mcus_to_restart -= run;
    return run;
}
