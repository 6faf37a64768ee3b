/* From pixels to bits in one kernel. A thread transforms and quantises a block in registers, and
 * leaves it in shared memory with a mask of its nonzero values. It walks those twice: to count its
 * bits, and, once a scan has said where they go, to write them. */
#include "jpeg/sample.cuh"

namespace {

constexpr int MID_GRAY = 128;

/* The ones that fill a picture's last byte. Those that spill into the next are dropped later. */
constexpr int FILL_BITS = 7;

struct CodedBlock {
    const int16_t *values; /* in zigzag order */
    const CodingTables *tables;
    uint32_t nonzero[2];
    int dc_difference;
};

struct BitCounter {
    uint32_t count;

    __device__ void put(uint32_t /*bits*/, uint32_t length)
    {
        count += length;
    }
};

/* Blocks meet within words, so they OR their bits into a slot that was cleared. */
struct BitWriter {
    uint32_t *word;
    uint32_t pending_count;
    uint64_t pending;

    __device__ void put(uint32_t bits, uint32_t length)
    {
        pending = pending << length | bits;
        pending_count += length;
        if (pending_count >= 32) {
            pending_count -= 32;
            atomicOr(word++, static_cast<uint32_t>(pending >> pending_count));
        }
    }

    __device__ void flush() const
    {
        if (pending_count)
            atomicOr(word, static_cast<uint32_t>(pending << (32 - pending_count)));
    }
};

template <class Sink>
DEVICE void put_code(Sink &sink, uint32_t code)
{
    sink.put(code >> 8, code & 0xff);
}

/* `codes` is indexed by the value's number of bits. */
template <class Sink>
DEVICE void put_value(Sink &sink, const uint32_t *codes, int value)
{
    uint32_t size = 32 - __clz(abs(value)), code = codes[size];
    uint32_t bits = (value < 0 ? value - 1 : value) & ((1U << size) - 1);
    sink.put(code >> 8 << size | bits, (code & 0xff) + size);
}

template <class Sink>
DEVICE void put_block(Sink &sink, const CodedBlock &block)
{
    const uint32_t *ac = block.tables->ac;
    put_value(sink, block.tables->dc, block.dc_difference);
    int previous = 0;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        for (uint32_t left = block.nonzero[half]; left; left &= left - 1) {
            int zigzag = 32 * half + __ffs(static_cast<int>(left)) - 1;
            int zeros = zigzag - previous - 1;
#pragma unroll 1
            for (; zeros >= 16; zeros -= 16)
                put_code(sink, ac[SIXTEEN_ZEROS]);
            put_value(sink, ac + 16 * zeros, block.values[zigzag]);
            previous = zigzag;
        }
    }
    if (previous != BLOCK_SIZE - 1)
        put_code(sink, ac[END_OF_BLOCK]);
}

DEVICE int quantise(int value, CodingTables::Divisor divisor)
{
    int magnitude = static_cast<int>(__umulhi(abs(value) + divisor.half, divisor.reciprocal));
    return value < 0 ? -magnitude : magnitude;
}

/* Replaces the block's samples by its quantised coefficients, and notes the nonzero AC ones. */
DEVICE void transform(SharedBlock &shared, CodedBlock &block)
{
    int values[BLOCK_SIZE];
#pragma unroll
    for (int i = 0; i < BLOCK_SIZE; i++)
        values[i] = static_cast<int>(byte_of(shared.words[i / 4], i % 4));
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++)
        forward_pass<1, 11>(values + row * BLOCK_SIDE);
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++)
        forward_pass<BLOCK_SIDE, 15>(values + column);
    /* Centring the samples would only have changed this one. */
    values[0] -= BLOCK_SIZE * MID_GRAY;

#pragma unroll
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag += 2) {
        int even = quantise(values[natural_index(zigzag)], block.tables->divisors[zigzag]);
        int odd = quantise(values[natural_index(zigzag + 1)], block.tables->divisors[zigzag + 1]);
        shared.words[zigzag / 2] = __byte_perm(even, odd, 0x5410);
        if (even && zigzag)
            block.nonzero[zigzag / 32] |= 1U << zigzag % 32;
        if (odd)
            block.nonzero[zigzag / 32] |= 2U << zigzag % 32;
    }
}

/* A luma block of a 4:2:0 MCU may lie wholly outside the picture. It repeats the last DC value. */
DEVICE bool is_dummy(const EncodeJob &job, int mcu, int place)
{
    if (job.layout != LAYOUT_420 || place >= 4)
        return false;
    int x = (mcu % job.mcus_across * 2 + place % 2) * BLOCK_SIDE;
    int y = (mcu / job.mcus_across * 2 + place / 2) * BLOCK_SIDE;
    return x >= job.in.shape.width || y >= job.in.shape.height;
}

/* The DC value of the last real block of the same component before this thread's. */
DEVICE int predicted_dc(const SharedBlock *blocks, const bool *dummies, Layout layout, int place)
{
    int me = static_cast<int>(threadIdx.x), before = me - layout;
    if (layout == LAYOUT_420 && place < 4)
        before = place ? me - 1 : before + 3;
    while (dummies[before])
        before--;
    return static_cast<int16_t>(blocks[before].words[0]);
}

__global__ void __launch_bounds__(TILE_BLOCKS) pack_tiles(EncodeParams params)
{
    __shared__ EncodeTables tables;
    __shared__ SharedBlock blocks[TILE_BLOCKS];
    __shared__ bool dummies[TILE_BLOCKS];
    Tile tile = this_tile(params.map);
    const EncodeJob &job = params.jobs[tile.picture];
    const Layout layout = job.layout;
    int first_mcu = static_cast<int>(tile.index) * mcus_in_tile(layout) - 1;
    block_copy(&tables, job.tables);
    sample_tile(job, first_mcu, blocks);
    __syncthreads();

    int me = static_cast<int>(threadIdx.x), mcu = first_mcu + me / layout, place = me % layout;
    bool exists = mcu >= 0 && mcu < job.mcu_count;
    bool is_chroma = layout != LAYOUT_GRAY && place >= layout - 2;
    CodedBlock block = {reinterpret_cast<const int16_t *>(blocks[me].words),
                        is_chroma ? &tables.chroma : &tables.luma,
                        {},
                        0};
    dummies[me] = exists && is_dummy(job, mcu, place);
    if (exists && !dummies[me])
        transform(blocks[me], block);
    else
        blocks[me].words[0] = 0;
    __syncthreads();

    bool is_coded = exists && mcu != first_mcu;
    bool is_last = mcu == job.mcu_count - 1 && place == layout - 1;
    BitCounter counter = {is_last ? uint32_t{FILL_BITS} : 0};
    if (is_coded) {
        if (!dummies[me])
            block.dc_difference = block.values[0] - predicted_dc(blocks, dummies, layout, place);
        put_block(counter, block);
    }
    Scanned<uint32_t> bits = block_scan<TILE_BLOCKS>(counter.count);

    uint32_t *slot = params.slots + blockIdx.x * SLOT_WORDS;
    for (uint32_t word = threadIdx.x; word * 32 < bits.total; word += TILE_BLOCKS)
        slot[word] = 0;
    if (me == 0)
        params.slot_bits[blockIdx.x] = bits.total;
    __syncthreads();
    if (!is_coded)
        return;
    BitWriter writer = {slot + bits.before / 32, bits.before % 32, 0};
    put_block(writer, block);
    if (is_last)
        writer.put((1 << FILL_BITS) - 1, FILL_BITS);
    writer.flush();
}

} // namespace

bool pack_record(Batch *batch, const EncodeParams &params)
{
    return batch_launch(batch, pack_tiles, {params.map.blocks, TILE_BLOCKS}, params);
}
