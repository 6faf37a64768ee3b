/* Compacts a scan's bytes into a plain stream, in one pass: each thread sorts 16 bytes into data
 * and markers, and a chained scan tells it where they go. It also notes where each restart interval
 * ends, and accepts the scan only if its markers are in order and the last is the right one. */
#include "jpeg/scan_job.cuh"
#include "ops/words.cuh"

namespace {

constexpr int THREADS = 256, THREAD_BYTES = 16, TILE_BYTES = THREADS * THREAD_BYTES;
constexpr uint32_t MARKER_PREFIX = 0xff, FIRST_RESTART = 0xd0, RESTART_CYCLE = 8;

/* A block that starts at the stream's end is read for 64 symbols of 31 bits at most. */
constexpr size_t STREAM_SLACK = 288;

/* One thread's bytes, with a bit for each in the masks. A marker's bit is at its second byte. */
struct Piece {
    uint32_t at;
    uint32_t words[THREAD_BYTES / 4];
    uint32_t data, stuffed, restarts, other_markers;
};

/* Data bytes and restart markers, which are summed together as the two halves of a word. */
struct Tally {
    uint32_t bytes, restarts;
};

template <class Word>
constexpr int HALF_BITS = 4 * sizeof(Word) - 1; /* a Link has two bits of its own */

template <class Word>
DEVICE Word pack_tally(Tally tally)
{
    return tally.bytes | static_cast<Word>(tally.restarts) << HALF_BITS<Word>;
}

template <class Word>
DEVICE Tally unpack_tally(Word word)
{
    return {static_cast<uint32_t>(word) & ((1U << HALF_BITS<Word>)-1),
            static_cast<uint32_t>(word >> HALF_BITS<Word>)};
}

DEVICE Tally operator+(Tally a, Tally b)
{
    return {a.bytes + b.bytes, a.restarts + b.restarts};
}

DEVICE uint32_t bits_below(uint32_t count)
{
    return (1U << min(count, uint32_t{THREAD_BYTES})) - 1;
}

/* The piece's tally before its byte `index`. */
DEVICE Tally tally_before(const Piece &piece, uint32_t index)
{
    return {static_cast<uint32_t>(__popc(piece.data & bits_below(index))),
            static_cast<uint32_t>(__popc(piece.restarts & bits_below(index)))};
}

DEVICE uint32_t lowest_bit(uint32_t mask)
{
    return __ffs(static_cast<int>(mask)) - 1;
}

DEVICE uint32_t find_prefixes(const Piece &piece)
{
    uint32_t prefixes = 0;
#pragma unroll
    for (int i = 0; i < THREAD_BYTES / 4; i++) {
        /* The product lines the four top bits up. */
        uint32_t tops = mark_full_bytes(piece.words[i]);
        prefixes |= tops * (1 | 1 << 7 | 1 << 14 | 1 << 21) >> 28 << 4 * i;
    }
    return prefixes;
}

/* Empty intervals are damage, and one thread would have to walk through any number of them. */
DEVICE bool follows_restart(const ScanJob &job, uint32_t at)
{
    return at >= job.coded_begin + 3 && job.coded[at - 3] == MARKER_PREFIX &&
           job.coded[at - 2] - FIRST_RESTART < RESTART_CYCLE;
}

/* An FF byte is dropped, and the byte after it decides: a stuffed zero stands for the FF, and
 * anything else is a marker. So no thread has to look ahead. */
DEVICE Piece sort_bytes(const ScanJob &job, uint32_t at)
{
    if (at >= job.coded_end)
        return {};
    uint4 loaded = *reinterpret_cast<const uint4 *>(job.coded + at);
    Piece piece = {at, {loaded.x, loaded.y, loaded.z, loaded.w}, 0, 0, 0, 0};
    uint32_t inside = bits_below(job.coded_end - at) & ~bits_below(at ? 0 : job.coded_begin);
    uint32_t prefixes = find_prefixes(piece) & inside;
    uint32_t escaped = (prefixes << 1 | (at && job.coded[at - 1] == MARKER_PREFIX)) & inside;
    piece.data = inside & ~prefixes;
    for (uint32_t left = escaped; left; left &= left - 1) {
        uint32_t index = lowest_bit(left), byte = job.coded[at + index];
        if (byte - FIRST_RESTART < RESTART_CYCLE && !follows_restart(job, at + index))
            piece.restarts |= 1U << index;
        else if (byte)
            piece.other_markers |= 1U << index;
    }
    piece.data &= ~(piece.restarts | piece.other_markers);
    piece.stuffed = escaped & piece.data;
    return piece;
}

/* Where an interval of a DC refinement has to end. */
DEVICE uint32_t end_of_plain_bits(const ScanJob &job, uint32_t interval)
{
    uint32_t whole = job.mcus_in_interval * job.blocks_in_mcu;
    uint32_t own = blocks_through(job, interval) - interval * whole;
    return (interval * ((whole + 7) / 8) + (own + 7) / 8) * 8;
}

/* `before` is the tally of the whole scan up to this piece. */
DEVICE void note_markers(ScanJob &job, const Piece &piece, Tally before, uint32_t marker_at)
{
    for (uint32_t left = piece.restarts | piece.other_markers; left; left &= left - 1) {
        uint32_t index = lowest_bit(left), at = piece.at + index;
        if (at > marker_at)
            return;
        Tally tally = before + tally_before(piece, index);
        uint32_t interval = tally.restarts, end = tally.bytes * 8;
        if (interval < job.interval_count)
            job.interval_ends[interval] = end;
        bool is_sound = at < marker_at ? job.coded[at] == FIRST_RESTART + interval % RESTART_CYCLE
                                       : job.coded[at] == job.end_marker &&
                                             interval + 1 == job.interval_count && end > 0;
        if (!is_sound ||
            (job.kind == SCAN_DC_REFINEMENT && end != end_of_plain_bits(job, interval)))
            *job.declined = 1;
        else if (at == marker_at)
            job.bit_count = end;
    }
}

/* The stream's first byte is its first word's highest, so that readers need not swap them. */
DEVICE uint32_t place_in_stream(uint32_t byte)
{
    return byte ^ 3;
}

DEVICE void stage_piece(const Piece &piece, uint8_t *staged, uint32_t at)
{
    uint32_t to = at;
#pragma unroll
    for (int i = 0; i < THREAD_BYTES; i++)
        if (piece.data >> i & 1)
            staged[place_in_stream(to++)] = static_cast<uint8_t>(piece.words[i / 4] >> 8 * (i % 4));
    for (uint32_t left = piece.stuffed; left; left &= left - 1)
        staged[place_in_stream(at + tally_before(piece, lowest_bit(left)).bytes)] = MARKER_PREFIX;
}

/* `staged` holds the bytes at the same place within a word as they will have in the stream. */
DEVICE void store_staged(uint8_t *stream, uint32_t at, const uint8_t *staged, uint32_t size)
{
    uint32_t begin = at % 4, end = begin + size;
    uint8_t *aligned = stream + (at - begin);
    uint32_t whole_begin = min((begin + 3) & ~3U, end), whole_end = max(end & ~3U, whole_begin);
    for (uint32_t word = whole_begin / 4 + threadIdx.x; word < whole_end / 4; word += THREADS)
        reinterpret_cast<uint32_t *>(aligned)[word] =
            reinterpret_cast<const uint32_t *>(staged)[word];

    /* The first and the last word are shared with the neighbouring chunks. */
    uint32_t head = whole_begin - begin, me = threadIdx.x;
    uint32_t byte = me < head ? begin + me : whole_end + me - head;
    if (byte < end)
        aligned[place_in_stream(byte)] = staged[place_in_stream(byte)];
}

__global__ void __launch_bounds__(THREADS) unstuff_scans(ScanParams params)
{
    __shared__ __align__(4) uint8_t staged[TILE_BYTES + 4];
    Tile tile = this_tile(params.map);
    ScanJob &job = params.jobs[tile.picture];
    Piece piece = sort_bytes(job, tile.index * TILE_BYTES + threadIdx.x * THREAD_BYTES);
    if (piece.other_markers) {
        atomicMin(&job.marker_at, piece.at + lowest_bit(piece.other_markers));
        __threadfence();
    }

    auto sums = block_scan<THREADS>(pack_tally<uint32_t>(tally_before(piece, THREAD_BYTES)));
    Tally in_chunk = unpack_tally(sums.before), chunk = unpack_tally(sums.total);
    Tally before_chunk = unpack_tally(
        chained_scan(picture_links(params, tile), tile.index, pack_tally<Link>(chunk)));
    if (piece.restarts | piece.other_markers) {
        __threadfence();
        /* Later chunks may still be lowering it, but never to within this one. */
        uint32_t marker_at = *static_cast<volatile uint32_t *>(&job.marker_at);
        note_markers(job, piece, before_chunk + in_chunk, marker_at);
    }

    stage_piece(piece, staged, before_chunk.bytes % 4 + in_chunk.bytes);
    __syncthreads();
    store_staged(reinterpret_cast<uint8_t *>(job.stream), before_chunk.bytes, staged, chunk.bytes);
}

uint32_t chunks_of(const ScanJob &job)
{
    return (job.coded_end + TILE_BYTES - 1) / TILE_BYTES;
}

} // namespace

bool unstuff_record(Recorder *recorder, ScanJobs jobs)
{
    for (ScanJob &job : jobs) {
        job.marker_at = UINT32_MAX;
        job.stream = recorder_take<uint32_t>(recorder, (job.coded_end + STREAM_SLACK) / 4);
        job.interval_ends = recorder_take<uint32_t>(recorder, job.interval_count);
    }
    ScanParams params;
    return scan_params(recorder, jobs, chunks_of, &params) &&
           recorder_launch(recorder, unstuff_scans, {params.map.blocks, THREADS}, params);
}
