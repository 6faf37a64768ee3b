/* Describes a batch's pictures and tables, and records the encoder's passes over them. */
#include "codec/jpeg_tables.h"
#include "jpeg/dct.cuh"
#include "jpeg/encode_job.cuh"

namespace {

constexpr int MAX_QUALITY = 100;

void fill_codes(HuffmanSpec spec, uint32_t *codes, size_t count)
{
    Codeword codewords[256] = {};
    list_codewords(spec, codewords);
    for (size_t symbol = 0; symbol < count; symbol++)
        codes[symbol] = codewords[symbol].bits << 8 | codewords[symbol].length;
}

void fill_tables(int quality, int chroma, CodingTables *tables)
{
    fill_codes(jpeg_standard_dc(chroma), tables->dc, COUNT(tables->dc));
    fill_codes(jpeg_standard_ac(chroma), tables->ac, COUNT(tables->ac));
    uint8_t quantisers[BLOCK_SIZE];
    jpeg_standard_quantisers(quality, chroma, quantisers);
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++) {
        /* The rounded-up reciprocal is exact for dividends below 2^21, and ours have 15 bits. */
        uint32_t divisor = 8 * quantisers[zigzag];
        tables->divisors[zigzag] = {divisor / 2, UINT32_MAX / divisor + 1};
    }
}

/* NULL: no room. */
const EncodeTables *stage_tables(Batch *batch, int quality)
{
    static char keys[MAX_QUALITY + 1];
    bool is_new = false;
    Staged<void> staged = batch_stage_once(batch, &keys[quality], sizeof(EncodeTables), &is_new);
    if (staged.host && is_new) {
        fill_tables(quality, 0, &static_cast<EncodeTables *>(staged.host)->luma);
        fill_tables(quality, 1, &static_cast<EncodeTables *>(staged.host)->chroma);
    }
    return static_cast<const EncodeTables *>(staged.device);
}

EncodeJob lay_out(Shape shape, bool subsample)
{
    EncodeJob job = {};
    job.layout = subsample ? LAYOUT_420 : LAYOUT_444;
    if (shape.channels == 1)
        job.layout = LAYOUT_GRAY;
    int mcu_side = job.layout == LAYOUT_420 ? 2 * BLOCK_SIDE : BLOCK_SIDE;
    job.mcus_across = ceil_div(shape.width, mcu_side);
    job.mcu_count = job.mcus_across * ceil_div(shape.height, mcu_side);
    job.tile_count = ceil_div(job.mcu_count, mcus_in_tile(job.layout));
    return job;
}

} // namespace

size_t jpeg_encode_footprint(Shape shape, bool subsample)
{
    return lay_out(shape, subsample).tile_count * SLOT_WORDS * sizeof(uint32_t);
}

size_t jpeg_block_count(Shape shape, bool subsample)
{
    EncodeJob job = lay_out(shape, subsample);
    return size_mul(job.mcu_count, job.layout);
}

bool jpeg_encode_record(Batch *batch, const EncodeWork *works, int count, uint8_t *coded,
                        size_t capacity)
{
    Staged<EncodeJob> jobs = batch_stage<EncodeJob>(batch, count);
    if (!jobs.host)
        return false;
    uint32_t tiles[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++) {
        EncodeJob &job = jobs.host[i];
        job = lay_out(works[i].in.shape, works[i].subsample);
        job.in = works[i].in;
        job.span = works[i].span;
        job.tables = stage_tables(batch, works[i].quality);
        if (!job.tables)
            return false;
        tiles[i] = job.tile_count;
    }

    EncodeParams params = {jobs.device, {}, nullptr, nullptr};
    if (!batch_map_tiles(batch, tiles, count, &params.map))
        return false;
    params.slots = batch_take<uint32_t>(batch, params.map.blocks * SLOT_WORDS);
    params.slot_bits = batch_take<uint32_t>(batch, params.map.blocks);
    return pack_record(batch, params) && stuff_record(batch, params, coded, capacity);
}
