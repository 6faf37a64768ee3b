/* From pixels to the masks and the few values that the scans need of each block. */
#include "jpeg/fdct.cuh"
#include "jpeg_optimal/symbols.cuh"

namespace {

/* As many as fit a large multiprocessor's shared memory. */
[[maybe_unused]] constexpr int RESIDENT_TILES = 5;

/* Where a thread's block comes in the two orders. */
struct Place {
    uint32_t among_mcus;
    int component;
    uint32_t in_component;
};

DEVICE Place find_place(const OptimalPicture &picture, uint32_t mcu, Seat seat)
{
    Layout layout = picture.frame.layout;
    if (seat.is_chroma)
        return {(mcu + 1) * layout - 2 + seat.place, 1 + seat.place, mcu};
    if (layout != LAYOUT_420)
        return {mcu * layout, 0, mcu};
    uint32_t across = picture.frame.mcus_across;
    uint32_t x = mcu % across * 2 + seat.place % 2, y = mcu / across * 2 + seat.place / 2;
    return {mcu * layout + seat.place, 0, y * picture.luma_across + x};
}

/* Stores the coarse values, less their low `shift` bits. */
DEVICE BlockMasks split_block(const SharedBlock &block, NonzeroMask nonzero, int shift,
                              int16_t *values, uint32_t stride)
{
    BlockMasks masks = {};
    for_each_coefficient(nonzero, [&](int zigzag, Mask bit) {
        int value = block.coefficients[zigzag], magnitude = abs(value), coarse = magnitude >> shift;
        masks.negative |= value < 0 ? bit : 0;
        masks.low_bits[0] |= magnitude & 1 ? bit : 0;
        masks.low_bits[1] |= magnitude & 2 ? bit : 0;
        if (coarse) {
            masks.coarse |= bit;
            *values = static_cast<int16_t>(value < 0 ? -coarse : coarse);
            values += stride;
        }
    });
    return masks;
}

DEVICE uint8_t mark_of(const BlockMasks &masks, ScanSpec spec)
{
    Band band = band_in_scan(masks, spec);
    Mask tail = after_last(band.fresh) & band_of(spec);
    return (band.fresh ? MARK_HAS_SYMBOLS : 0) | (tail ? MARK_JOINS_RUN : 0) |
           __popcll(band.known & tail);
}

/* What a tile needs of the picture's scans. */
struct MarkedScan {
    ScanSpec spec;
    uint8_t *marks;
    uint16_t *runs;
};

DEVICE void keep_for_bands(const OptimalPicture &picture, const MarkedScan *scans, Place place,
                           const SharedBlock &block, NonzeroMask nonzero)
{
    uint32_t index = place.in_component;
    if (place.component)
        index += picture.luma_count + (place.component - 1) * picture.frame.mcu_count;
    BlockMasks masks = split_block(block, nonzero, picture.shifts[place.component > 0],
                                   picture.values + index, picture.block_count);
    picture.coarse[index] = masks.coarse;
    picture.negative[index] = masks.negative;
    picture.low_bits[0][index] = masks.low_bits[0];
    picture.low_bits[1][index] = masks.low_bits[1];
    for (int i = 0; i < picture.scan_count; i++) {
        if (scans[i].spec.component != place.component)
            continue;
        scans[i].marks[place.in_component] = mark_of(masks, scans[i].spec);
        scans[i].runs[place.in_component] = 0;
    }
}

DEVICE void keep_whole(const OptimalPicture &picture, uint32_t index, const SharedBlock &block,
                       NonzeroMask nonzero)
{
    picture.coarse[index] =
        split_block(block, nonzero, 0, picture.values + index, picture.block_count).coarse;
}

__global__ void __launch_bounds__(TILE_BLOCKS, RESIDENT_TILES) transform_tiles(OptimalParams params)
{
    __shared__ EncodeTables tables;
    __shared__ SharedBlock blocks[TILE_BLOCKS];
    __shared__ bool dummies[TILE_BLOCKS];
    __shared__ MarkedScan scans[MAX_SCRIPT_SCANS];
    Tile tile = this_tile(params.picture_tiles);
    const OptimalPicture &picture = params.pictures[tile.picture];
    const EncodeJob &frame = picture.frame;
    int me = static_cast<int>(threadIdx.x);
    int first_mcu = static_cast<int>(tile.index) * (TILE_BLOCKS / frame.layout);
    if (me < picture.scan_count)
        scans[me] = {picture.scans[me].spec, picture.scans[me].marks, picture.scans[me].runs};
    for (int i = me; tile.index == 0 && i < picture.table_count * OPTIMAL_SYMBOLS; i += TILE_BLOCKS)
        picture.tables[i] = 0;
    block_copy(&tables, frame.tables);
    sample_tile(frame, first_mcu, blocks);
    __syncthreads();

    Seat seat = my_seat(tile_order(frame.layout));
    int mcu = first_mcu + seat.mcu;
    bool exists = mcu < frame.mcu_count;
    NonzeroMask nonzero = {};
    dummies[me] = exists && is_dummy(frame, mcu, seat);
    if (exists && !dummies[me])
        nonzero = transform_block(blocks[me], tables.of_kind[seat.is_chroma]);
    __syncthreads();
    if (!exists)
        return;

    Place place = find_place(picture, mcu, seat);
    picture.dc[place.among_mcus] = static_cast<int16_t>(latest_dc(blocks, dummies, me));
    if (!picture.is_progressive)
        keep_whole(picture, place.among_mcus, blocks[me], nonzero);
    else if (!dummies[me])
        keep_for_bands(picture, scans, place, blocks[me], nonzero);
}

} // namespace

bool optimal_transform_record(Recorder *recorder, const OptimalParams &params)
{
    return recorder_launch(recorder, transform_tiles, {params.picture_tiles.blocks, TILE_BLOCKS},
                           params);
}
