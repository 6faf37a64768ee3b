/* Compacts a scan's bytes into a plain stream, in one pass: each thread sorts 16 bytes into data
 * and markers, and a chained scan tells it where they go. It also notes where each restart interval
 * ends, and accepts the scan only if its markers are in order and the last is EOI. */
#include "jpeg/scan_job.cuh"

namespace {

constexpr int THREADS = 256, THREAD_BYTES = 16, TILE_BYTES = THREADS * THREAD_BYTES;
constexpr uint32_t MARKER_PREFIX = 0xff, FIRST_RESTART = 0xd0, RESTART_CYCLE = 8, EOI = 0xd9;

/* A block that starts at the stream's end is read for 64 symbols of 31 bits at most. */
constexpr size_t STREAM_SLACK = 288;

/* One thread's bytes, with a bit for each in the masks. A marker's bit is at its second byte. */
struct Piece {
    uint32_t at;
    uint32_t words[THREAD_BYTES / 4];
    uint32_t data, stuffed, restarts, other_markers;
};

/* Data bytes and restart markers, summed together. */
constexpr int RESTARTS_SHIFT = 31;

DEVICE uint32_t bytes_in(Link tally)
{
    return static_cast<uint32_t>(tally) & ((1U << RESTARTS_SHIFT) - 1);
}

DEVICE uint32_t restarts_in(Link tally)
{
    return static_cast<uint32_t>(tally >> RESTARTS_SHIFT);
}

DEVICE uint32_t bits_below(uint32_t count)
{
    return (1U << min(count, uint32_t{THREAD_BYTES})) - 1;
}

/* The piece's tally before its byte `index`. */
DEVICE Link tally_before(const Piece &piece, uint32_t index)
{
    return __popc(piece.data & bits_below(index)) |
           static_cast<Link>(__popc(piece.restarts & bits_below(index))) << RESTARTS_SHIFT;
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
        /* Only FF carries into a top bit that is set. The product lines the four top bits up. */
        uint32_t tops = ((piece.words[i] & 0x7f7f7f7f) + 0x01010101) & piece.words[i] & 0x80808080;
        prefixes |= tops * (1 | 1 << 7 | 1 << 14 | 1 << 21) >> 28 << 4 * i;
    }
    return prefixes;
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
        if (byte - FIRST_RESTART < RESTART_CYCLE)
            piece.restarts |= 1U << index;
        else if (byte)
            piece.other_markers |= 1U << index;
    }
    piece.data &= ~(piece.restarts | piece.other_markers);
    piece.stuffed = escaped & piece.data;
    return piece;
}

/* `before` is the tally of the whole scan up to this piece. */
DEVICE void note_markers(ScanJob &job, const Piece &piece, Link before, uint32_t marker_at)
{
    for (uint32_t left = piece.restarts | piece.other_markers; left; left &= left - 1) {
        uint32_t index = lowest_bit(left), at = piece.at + index;
        if (at > marker_at)
            return;
        Link tally = before + tally_before(piece, index);
        uint32_t interval = restarts_in(tally), end = bytes_in(tally) * 8;
        if (interval < job.interval_count)
            job.interval_ends[interval] = end;
        if (at < marker_at && job.coded[at] != FIRST_RESTART + interval % RESTART_CYCLE)
            *job.declined = 1;
        if (at == marker_at && job.coded[at] == EOI && interval + 1 == job.interval_count)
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
        staged[place_in_stream(at + bytes_in(tally_before(piece, lowest_bit(left))))] =
            MARKER_PREFIX;
}

/* `staged` holds the bytes at the same place within a word as they will have in the stream. */
DEVICE void store_chunk(uint8_t *stream, uint32_t at, const uint8_t *staged, uint32_t size)
{
    uint32_t begin = at % 4, end = begin + size;
    uint8_t *aligned = stream + (at - begin);
    for (uint32_t word = threadIdx.x * 4; word < end; word += THREADS * 4) {
        if (word >= begin && word + 4 <= end) {
            *reinterpret_cast<uint32_t *>(aligned + word) =
                *reinterpret_cast<const uint32_t *>(staged + word);
            continue;
        }
        for (uint32_t byte = max(word, begin); byte < min(word + 4, end); byte++)
            aligned[place_in_stream(byte)] = staged[place_in_stream(byte)];
    }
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

    Scanned<Link> in_chunk = block_scan<THREADS>(tally_before(piece, THREAD_BYTES));
    Link before_chunk = chained_scan(picture_links(params, tile), tile.index, in_chunk.total);
    if (piece.restarts | piece.other_markers) {
        __threadfence();
        /* Later chunks may still be lowering it, but never to within this one. */
        uint32_t marker_at = *static_cast<volatile uint32_t *>(&job.marker_at);
        note_markers(job, piece, before_chunk + in_chunk.before, marker_at);
    }

    stage_piece(piece, staged, bytes_in(before_chunk) % 4 + bytes_in(in_chunk.before));
    __syncthreads();
    store_chunk(reinterpret_cast<uint8_t *>(job.stream), bytes_in(before_chunk), staged,
                bytes_in(in_chunk.total));
}

uint32_t chunks_of(const ScanJob &job)
{
    return (job.coded_end + TILE_BYTES - 1) / TILE_BYTES;
}

} // namespace

bool unstuff_record(Batch *batch, Staged<ScanJob> jobs, int count)
{
    for (int i = 0; i < count; i++) {
        ScanJob &job = jobs.host[i];
        job.marker_at = UINT32_MAX;
        job.stream = batch_take<uint32_t>(batch, (job.coded_end + STREAM_SLACK) / 4);
        job.interval_ends = batch_take<uint32_t>(batch, job.interval_count);
    }
    ScanParams params;
    return scan_params(batch, jobs, count, chunks_of, &params) &&
           batch_launch(batch, unstuff_scans, {params.map.blocks, THREADS}, params);
}
