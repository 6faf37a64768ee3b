/* Inflates zlib streams (RFC 1950 and RFC 1951). A deflate block can only be found by reading the
 * one before, so a thread block takes a picture's blocks in turn, and shares the work within each.
 * All its threads take the same branches here. */
#include "png_decoder/job.cuh"
#include "png_decoder/output.cuh"

namespace {

enum BlockType { STORED, FIXED_CODES, DYNAMIC_CODES };

/* Tiny blocks, or guesses that fall into step slowly, make the CPU the better choice. So a stream
 * has an allowance of rounds, at some 3 us each. An ordinary one uses about a quarter. */
constexpr uint32_t FREE_ROUNDS = 512, STREAM_BYTES_A_ROUND = 256, OUTPUT_BYTES_A_ROUND = 4096;
constexpr uint32_t ROUNDS_FOR_CODES = 8;

struct Workspace {
    BlockCodes codes;
    Seams seams;
    uint16_t cells[TILE_CELLS];
};

struct Inflater {
    const uint32_t *stream;
    uint32_t position, end; /* in bits */
    int rounds_left;
    Output output;
};

DEVICE bool has_sound_chunks(const InflateJob &job)
{
    uint32_t errors = 0;
    for (uint32_t chunk = threadIdx.x; chunk < job.chunk_count; chunk += INFLATE_THREADS)
        errors |= job.crc_errors[chunk];
    return !__syncthreads_or(errors != 0);
}

/* It has to name deflate with a window of up to 32 kB, and no dictionary. */
DEVICE bool has_sound_header(const uint32_t *stream)
{
    constexpr uint32_t DEFLATE = 8, LARGE_WINDOW = 0x80, HAS_DICTIONARY = 0x20;
    uint32_t method = byte_of(*stream, 0), flags = byte_of(*stream, 1);
    return (method & (LARGE_WINDOW | 15)) == DEFLATE && !(flags & HAS_DICTIONARY) &&
           (method << 8 | flags) % 31 == 0;
}

DEVICE uint32_t read_aligned_word(Inflater &inflater)
{
    inflater.position = (inflater.position + 7) / 8 * 8 + 32;
    return deflate_bits_at(inflater.stream, inflater.position - 32);
}

DEVICE bool copy_stored_block(Inflater &inflater)
{
    Output &output = inflater.output;
    uint32_t sizes = read_aligned_word(inflater), size = sizes & 0xffff;
    const uint8_t *from =
        reinterpret_cast<const uint8_t *>(inflater.stream) + inflater.position / 8;
    inflater.position += 8 * size;
    if (~sizes >> 16 != size || inflater.position > inflater.end ||
        size > output.size - output.done)
        return false;
#pragma unroll 8
    for (uint32_t i = threadIdx.x; i < size; i += INFLATE_THREADS)
        output.put(output.done + i, __ldg(from + i));
    output.done += size;
    return true;
}

DEVICE bool decode_tokens(Inflater &inflater, Workspace &work)
{
    while (inflater.position < inflater.end && inflater.rounds_left > 0) {
        Settled window =
            settle_window(work.codes, work.seams, inflater.stream, inflater.end, inflater.position);
        if (window.last.ending == MEANS_DAMAGE ||
            !write_window(work.codes, inflater.stream, window.own, work.cells, inflater.output))
            return false;
        inflater.position = window.last.end;
        inflater.rounds_left -= window.rounds;
        if (ends_block(window.last))
            return true;
    }
    return false;
}

DEVICE bool inflate_block(Inflater &inflater, Workspace &work, uint32_t type)
{
    inflater.rounds_left -= type == STORED ? 1 : ROUNDS_FOR_CODES;
    if (type == STORED)
        return copy_stored_block(inflater);
    if (type == FIXED_CODES)
        build_fixed_codes(work.codes);
    else if (type == DYNAMIC_CODES)
        inflater.position = read_dynamic_codes(work.codes, inflater.stream, inflater.position);
    else
        return false;
    return decode_tokens(inflater, work);
}

DEVICE bool inflate_blocks(Inflater &inflater, Workspace &work)
{
    while (inflater.position < inflater.end && inflater.rounds_left > 0) {
        uint32_t header = deflate_bits_at(inflater.stream, inflater.position);
        inflater.position += 3;
        if (!inflate_block(inflater, work, header >> 1 & 3))
            return false;
        if (header & 1)
            return true;
    }
    return false;
}

DEVICE uint32_t adler_half(uint32_t first_term, unsigned long long own_term)
{
    auto own = static_cast<uint32_t>(own_term % ADLER_MODULUS);
    return (first_term + block_scan<INFLATE_THREADS>(own).total) % ADLER_MODULUS;
}

/* The stream has to fill the picture, and to end with its checksum. */
DEVICE bool ends_well(Inflater &inflater)
{
    const Output &output = inflater.output;
    uint32_t low = adler_half(1, output.sum), high = adler_half(output.size, output.weighted_sum);
    uint32_t stored = __byte_perm(read_aligned_word(inflater), 0, 0x0123);
    return output.done == output.size && inflater.position == inflater.end &&
           stored == (high << 16 | low);
}

__global__ void __launch_bounds__(INFLATE_THREADS) inflate_streams(InflateParams params)
{
    __shared__ Workspace work;
    const InflateJob &job = params.jobs[blockIdx.x];
    for (uint32_t turn = 0; turn < CELLS_EACH; turn++)
        work.cells[cell_index(turn)] = 0;
    uint32_t rounds = FREE_ROUNDS + job.stream_size / STREAM_BYTES_A_ROUND +
                      job.filtered_size / OUTPUT_BYTES_A_ROUND;
    Inflater inflater = {job.stream,
                         8 * ZLIB_HEADER_SIZE,
                         8 * job.stream_size,
                         static_cast<int>(rounds),
                         {job.filtered, job.filtered_size, 0, 0, 0}};
    if (!has_sound_chunks(job) || !has_sound_header(job.stream) ||
        !inflate_blocks(inflater, work) || !ends_well(inflater))
        *job.declined = 1;
}

} // namespace

bool png_inflate_record(Recorder *recorder, InflateParams params, uint32_t count)
{
    return recorder_launch_long(recorder, inflate_streams, {count, INFLATE_THREADS}, params);
}
