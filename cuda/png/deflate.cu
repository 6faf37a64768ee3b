/* The stream of block_code.h, in three passes: count each tile's symbols, fit each block's code,
 * and write each tile's bits where a chained scan says. The first and the last both filter the
 * tile, so filtered rows never reach device memory. */
#include "png/tile.cuh"

namespace {

constexpr int THREADS = TILE_PIECES;
constexpr int SYMBOL_THREADS = (SYMBOL_COUNT + WARP - 1) / WARP * WARP;

using DeflateTile = SharedTile<TILE_PIECES, PADDED_PIECE_SIZE>;

struct TileCounts {
    uint16_t of[SYMBOL_COUNT];
};

struct alignas(16) AlignedCode : BlockCode {};

struct DeflateParams {
    PngJob *jobs;
    TileMap tiles, blocks;
    TileCounts *counts; /* for each tile of the batch, like the next */
    Link *links;
    AlignedCode *codes; /* for each block of the batch */
};

/* The size of part `index`, of a picture's data cut into parts of `whole` bytes. */
DEVICE int part_size(const PngJob &job, uint32_t index, size_t whole)
{
    return static_cast<int>(min_size(job.data_size - index * whole, whole));
}

DEVICE int counting_step_of(const PngJob &job, uint32_t block)
{
    return counting_step(part_size(job, block, DEFLATE_BLOCK_SIZE));
}

/* Gives the tile's size. */
DEVICE int load_tile(DeflateTile &tile, const PngJob &job, uint32_t index, RowFilter filter)
{
    int size = part_size(job, index, TILE_SIZE);
    filter_into(tile, 0, job.rows, filter, size_t{index} * TILE_SIZE, size);
    parse_tile(tile, size);
    return size;
}

/* Adler-32 is the sum of the bytes, and their sum weighted by the distance from the data's end. */
DEVICE void add_to_adler(DeflateTile &tile, int size, uint32_t index, PngJob &job)
{
    uint32_t sum = 0, by_place = 0;
    for (uint32_t at = threadIdx.x; at < static_cast<uint32_t>(size); at += THREADS) {
        sum += tile.byte(at);
        by_place += tile.byte(at) * at;
    }
    uint64_t tile_sum = block_scan<THREADS>(sum).total;
    uint32_t excess = block_scan<THREADS>(by_place % ADLER_MODULUS).total % ADLER_MODULUS;
    if (threadIdx.x != 0)
        return;
    uint64_t to_end = (job.data_size - size_t{index} * TILE_SIZE) % ADLER_MODULUS;
    atomicAdd(&job.byte_sum, static_cast<Link>(tile_sum));
    atomicAdd(&job.weighted_sum,
              static_cast<Link>(tile_sum * to_end % ADLER_MODULUS + ADLER_MODULUS - excess));
}

DEVICE uint32_t adler_of(const PngJob &job)
{
    return (job.weighted_sum + job.data_size) % ADLER_MODULUS << 16 |
           (job.byte_sum + 1) % ADLER_MODULUS;
}

/* It also clears the stream. */
__global__ void __launch_bounds__(THREADS) count_tiles(DeflateParams params)
{
    __shared__ DeflateTile tile;
    __shared__ uint32_t counts[SYMBOL_COUNT];
    auto [picture, index] = this_tile(params.tiles);
    PngJob &job = params.jobs[picture];
    SurveyVerdict verdict = verdict_on(job);
    if (!verdict.is_quick)
        return;
    int size = load_tile(tile, job, index, verdict.filter);
    uint32_t piece_in_block = index % BLOCK_TILES * TILE_PIECES + threadIdx.x;
    count_symbols(tile, size, piece_in_block % counting_step_of(job, index / BLOCK_TILES) == 0,
                  counts);
    for (uint32_t symbol = threadIdx.x; symbol < SYMBOL_COUNT; symbol += THREADS)
        params.counts[blockIdx.x].of[symbol] = counts[symbol];
    add_to_adler(tile, size, index, job);
    uint32_t *stream = job.stream + index * STREAM_WORDS;
    for (uint32_t word = threadIdx.x; word < STREAM_WORDS; word += THREADS)
        stream[word] = 0;
}

/* Each thread puts its leaf, if it has one, in its place among the others'. */
DEVICE void sort_leaves(HuffmanTree &tree, uint32_t weight)
{
    __shared__ Leaf unsorted[SYMBOL_THREADS];
    Leaf leaf = weight ? make_leaf(weight, static_cast<int>(threadIdx.x)) : UINT32_MAX;
    unsorted[threadIdx.x] = leaf;
    int leaf_count = __syncthreads_count(weight != 0), lighter = 0;
    for (Leaf other : unsorted)
        lighter += other < leaf;
    if (weight)
        tree.leaves[lighter] = leaf;
    if (threadIdx.x == 0)
        tree.leaf_count = leaf_count;
    __syncthreads();
}

__global__ void __launch_bounds__(SYMBOL_THREADS) fit_codes(DeflateParams params)
{
    __shared__ BlockScratch scratch;
    __shared__ AlignedCode code;
    auto [picture, block] = this_tile(params.blocks);
    const PngJob &job = params.jobs[picture];
    if (!verdict_on(job).is_quick)
        return;
    uint32_t first = block * BLOCK_TILES, end = min(first + BLOCK_TILES, job.tile_count),
             weight = 0;
    auto symbol = static_cast<int>(threadIdx.x);
    if (symbol < SYMBOL_COUNT) {
        for (uint32_t tile = first; tile < end; tile++)
            weight += params.counts[params.tiles.firsts[picture] + tile].of[symbol];
        weight = symbol_weight(symbol, weight, counting_step_of(job, block));
    }
    sort_leaves(scratch.tree, weight);
    if (threadIdx.x == 0)
        block_code_build(&scratch, end == job.tile_count, &code);
    __syncthreads();
    block_copy(&params.codes[blockIdx.x], &code);
}

/* Threads meet within words, so they OR their bits into the stream. */
struct StreamWriter {
    uint32_t *word;
    uint64_t bits;
    uint32_t count;

    /* Up to 32 bits. */
    __device__ void put(uint32_t value, uint32_t length)
    {
        bits |= uint64_t{value} << count;
        count += length;
        if (count >= 32) {
            atomicOr(word++, static_cast<uint32_t>(bits));
            bits >>= 32;
            count -= 32;
        }
    }

    __device__ void flush() const
    {
        if (count)
            atomicOr(word, static_cast<uint32_t>(bits));
    }
};

struct BitCounter {
    uint32_t count;

    __device__ void put(uint32_t /*value*/, uint32_t length)
    {
        count += length;
    }
};

/* This thread's part of the stream, but for the checksum. */
template <class Writer>
DEVICE void put_piece(Writer &writer, const DeflateTile &tile, int size, const BlockCode &block,
                      uint32_t index, bool ends_block)
{
    const PrefixCode &code = block.code;
    if (threadIdx.x == 0 && index == 0)
        writer.put(__byte_perm(ZLIB_HEADER, 0, 0x4401), 8 * ZLIB_HEADER_SIZE);
    if (threadIdx.x == 0 && index % BLOCK_TILES == 0)
        for (int at = 0; at < block.header_length; at += 32)
            writer.put(block.header[at / 32], min_int(block.header_length - at, 32));
    for_each_token(tile, size, [&](Match token) {
        uint32_t length = code.lengths[token.symbol];
        writer.put(code.bits[token.symbol] | token.tail << length, length + token.tail_length);
    });
    if (threadIdx.x == THREADS - 1 && ends_block)
        writer.put(code.bits[END_OF_BLOCK], code.lengths[END_OF_BLOCK]);
}

__global__ void __launch_bounds__(THREADS) write_tiles(DeflateParams params)
{
    __shared__ DeflateTile tile;
    __shared__ AlignedCode code;
    auto [picture, index] = this_tile(params.tiles);
    PngJob &job = params.jobs[picture];
    SurveyVerdict verdict = verdict_on(job);
    if (!verdict.is_quick)
        return;
    block_copy(&code, &params.codes[params.blocks.firsts[picture] + index / BLOCK_TILES]);
    int size = load_tile(tile, job, index, verdict.filter);
    bool is_last = index + 1 == job.tile_count,
         ends_block = is_last || (index + 1) % BLOCK_TILES == 0;

    BitCounter counter = {0};
    put_piece(counter, tile, size, code, index, ends_block);
    Scanned<uint32_t> in_tile = block_scan<THREADS>(counter.count);
    Link before = chained_scan(params.links + (blockIdx.x - index), index, in_tile.total);
    size_t size_so_far = (before + in_tile.total + 7) / 8 + ADLER_SIZE;
    if (size_so_far > longest_quick_stream(job.data_size))
        return;

    Link start = before + in_tile.before;
    StreamWriter writer = {job.stream + start / 32, 0, static_cast<uint32_t>(start % 32)};
    put_piece(writer, tile, size, code, index, ends_block);
    if (is_last && threadIdx.x == THREADS - 1) {
        writer.put(0, -writer.count % 8);
        writer.put(__byte_perm(adler_of(job), 0, 0x0123), 8 * ADLER_SIZE);
        job.stream_size = size_so_far;
    }
    writer.flush();
}

} // namespace

bool png_deflate_record(Recorder *recorder, Staged<PngJob> jobs, int count)
{
    DeflateParams params = {};
    params.jobs = jobs.device;
    auto tiles = [](const PngJob &job) { return job.tile_count; };
    auto blocks = [](const PngJob &job) { return (job.tile_count - 1) / BLOCK_TILES + 1; };
    if (!map_png_tiles(recorder, jobs.host, count, &params.tiles, tiles) ||
        !map_png_tiles(recorder, jobs.host, count, &params.blocks, blocks))
        return false;
    params.counts = recorder_take<TileCounts>(recorder, params.tiles.blocks);
    params.codes = recorder_take<AlignedCode>(recorder, params.blocks.blocks);
    params.links = recorder_stage<Link>(recorder, params.tiles.blocks).device;
    return params.links &&
           recorder_launch(recorder, count_tiles, {params.tiles.blocks, THREADS}, params) &&
           recorder_launch(recorder, fit_codes, {params.blocks.blocks, SYMBOL_THREADS}, params) &&
           recorder_launch(recorder, write_tiles, {params.tiles.blocks, THREADS}, params);
}
