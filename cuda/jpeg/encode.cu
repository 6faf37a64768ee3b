/* Describes a batch's pictures and tables, and records the encoder's passes over them. */
#include "jpeg/encode.cuh"

#include "codec/jpeg/jpeg_tables.h"
#include "jpeg/encode_job.cuh"

namespace {

constexpr int MAX_QUALITY = 100;

void fill_codes(HuffmanSpec spec, uint32_t *codes, size_t count)
{
    Codeword codewords[256] = {};
    list_codewords(spec, codewords);
    for (uint32_t symbol = 0; symbol < count; symbol++)
        codes[symbol] = make_code(symbol, codewords[symbol].bits, codewords[symbol].length);
}

void fill_tables(int quality, int chroma, CodingTables *tables)
{
    fill_codes(jpeg_standard_dc(chroma), tables->dc, COUNT(tables->dc));
    fill_codes(jpeg_standard_ac(chroma), tables->ac, COUNT(tables->ac));
    uint8_t quantisers[BLOCK_SIZE];
    jpeg_standard_quantisers(quality, chroma, quantisers);
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++) {
        int row = natural_index(zigzag) / BLOCK_SIDE, column = natural_index(zigzag) % BLOCK_SIDE;
        int divisor = 8 * quantisers[zigzag];
        tables->reciprocals[column][row] = static_cast<int32_t>((int64_t{1} << 32) / divisor + 1);
    }
}

/* NULL: no room. */
const EncodeTables *stage_tables(Recorder *recorder, int quality)
{
    static char keys[MAX_QUALITY + 1];
    bool is_new = false;
    Staged<void> staged =
        recorder_stage_once(recorder, &keys[quality], sizeof(EncodeTables), &is_new);
    if (staged.host && is_new)
        for (int chroma = 0; chroma < 2; chroma++)
            fill_tables(quality, chroma,
                        &static_cast<EncodeTables *>(staged.host)->of_kind[chroma]);
    return static_cast<const EncodeTables *>(staged.device);
}

size_t footprint(Shape shape, const Encoding *encoding)
{
    return encode_lay_out(shape, encoding->subsample).tile_count * SLOT_WORDS * sizeof(uint32_t);
}

size_t expected_size(Shape shape, const Encoding *encoding)
{
    /* A photograph at quality 85 takes about half of this. */
    constexpr size_t BYTES_A_BLOCK = 16;
    EncodeJob job = encode_lay_out(shape, encoding->subsample);
    return size_mul(job.mcu_count, job.layout * BYTES_A_BLOCK);
}

bool record(Recorder *recorder, const EncodeWork *works, int count, const CodedRun &run)
{
    Staged<EncodeJob> jobs = recorder_stage<EncodeJob>(recorder, count);
    if (!jobs.host)
        return false;
    uint32_t tiles[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++) {
        if (!encode_stage_job(recorder, works[i], &jobs.host[i]))
            return false;
        tiles[i] = jobs.host[i].tile_count;
    }

    EncodeParams params = {jobs.device, {}, nullptr, nullptr};
    if (!recorder_map_tiles(recorder, tiles, count, &params.map))
        return false;
    params.slots = recorder_take<uint32_t>(recorder, params.map.blocks * SLOT_WORDS);
    params.slot_bits = recorder_take<uint32_t>(recorder, params.map.blocks);
    return pack_record(recorder, params) && stuff_record(recorder, params, tiles, count, run);
}

} // namespace

EncodeJob encode_lay_out(Shape shape, bool subsample)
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

bool encode_stage_job(Recorder *recorder, const EncodeWork &work, EncodeJob *job)
{
    *job = encode_lay_out(work.in.shape, work.encoding.subsample);
    job->in = work.in;
    job->span = work.span;
    job->tables = stage_tables(recorder, work.encoding.quality);
    return job->tables != nullptr;
}

const LaneEncoder baseline_jpeg_encoder = {footprint, expected_size, record};
