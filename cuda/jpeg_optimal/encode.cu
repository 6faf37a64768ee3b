/* Lays out a batch's pictures and their scans, and records the passes over them. */
#include "jpeg_optimal/encode.cuh"

#include "jpeg/encode.cuh"
#include "jpeg_optimal/job.cuh"

namespace {

constexpr size_t AC_VALUES = BLOCK_SIZE - 1;

template <class T>
void take(Recorder *recorder, T **array, size_t count)
{
    *array = recorder_take<T>(recorder, count);
}

ScanScript script_of(Shape shape, const Encoding &encoding)
{
    return scan_script(encoding.kind == ENCODING_PROGRESSIVE_JPEG, shape.channels);
}

void lay_out_blocks(Recorder *recorder, OptimalPicture *picture)
{
    const EncodeJob &frame = picture->frame;
    size_t blocks = picture->block_count = frame.mcu_count * frame.layout;
    picture->luma_across = ceil_div(frame.in.shape.width, BLOCK_SIDE);
    picture->luma_count = picture->luma_across * ceil_div(frame.in.shape.height, BLOCK_SIDE);
    take(recorder, &picture->dc, blocks);
    take(recorder, &picture->coarse, blocks);
    take(recorder, &picture->values, blocks * AC_VALUES);
    take(recorder, &picture->room, room_of(picture->block_count) / WORD_BYTES);
    if (!picture->is_progressive)
        return;
    take(recorder, &picture->negative, blocks);
    for (Mask *&masks : picture->low_bits)
        take(recorder, &masks, blocks);
}

OptimalScan lay_out_scan(Recorder *recorder, const OptimalPicture &picture, ScanSpec spec)
{
    OptimalScan scan = {};
    scan.spec = spec;
    scan.table_count = scan_table_count(spec, components_of(picture.frame.layout));
    take(recorder, &scan.header, HEADER_ROOM);
    uint32_t mcus = picture.frame.mcu_count;
    if (spec.component == ALL_COMPONENTS) {
        scan.unit_count = spec.last ? picture.block_count : mcus;
        return scan;
    }
    scan.first_block = spec.component ? picture.luma_count + (spec.component - 1) * mcus : 0;
    scan.unit_count = spec.component ? mcus : picture.luma_count;
    take(recorder, &scan.marks, scan.unit_count);
    take(recorder, &scan.runs, scan.unit_count);
    return scan;
}

void lay_out_scans(Recorder *recorder, ScanScript script, Staged<OptimalPicture> staged,
                   Staged<OptimalScan> scans)
{
    OptimalPicture *picture = staged.host;
    picture->scans = scans.device;
    picture->scan_count = script.count;
    for (int i = 0; i < script.count; i++) {
        ScanSpec spec = script.scans[i];
        scans.host[i] = lay_out_scan(recorder, *picture, spec);
        scans.host[i].picture = staged.device;
        picture->table_count += scans.host[i].table_count;
        if (spec.first > 0 && !spec.refines)
            picture->shifts[spec.component > 0] = spec.shift;
    }
    scans.host[0].is_first = scans.host[script.count - 1].is_last = true;

    take(recorder, &picture->tables, picture->table_count * size_t{OPTIMAL_SYMBOLS});
    uint32_t *tables = picture->tables;
    for (int i = 0; i < script.count; tables += scans.host[i++].table_count * OPTIMAL_SYMBOLS)
        scans.host[i].tables = tables;
}

/* False: no room. */
bool map_tiles(Recorder *recorder, const OptimalPicture *pictures, int count,
               const OptimalScan *scans, OptimalParams *params)
{
    uint32_t tiles[LANE_MAX_TASKS * MAX_SCRIPT_SCANS], groups[COUNT(tiles)];
    for (int i = 0; i < count; i++)
        tiles[i] = (pictures[i].block_count + TILE_BLOCKS - 1) / TILE_BLOCKS;
    if (!recorder_map_tiles(recorder, tiles, count, &params->picture_tiles))
        return false;
    for (uint32_t i = 0; i < params->scan_count; i++) {
        tiles[i] = (scans[i].unit_count + TILE_UNITS - 1) / TILE_UNITS;
        groups[i] = groups_of(scans[i].unit_count);
    }
    if (!recorder_map_tiles(recorder, tiles, params->scan_count, &params->scan_tiles) ||
        !recorder_map_tiles(recorder, groups, params->scan_count, &params->scan_groups))
        return false;
    take(recorder, &params->bit_links, params->scan_tiles.blocks);
    params->byte_links = recorder_stage<Link>(recorder, params->scan_groups.blocks).device;
    return params->byte_links != nullptr;
}

bool record(Recorder *recorder, const EncodeWork *works, int count, const CodedRun &run)
{
    OptimalParams params = {};
    for (int i = 0; i < count; i++)
        params.scan_count += script_of(works[i].in.shape, works[i].encoding).count;
    Staged<OptimalPicture> pictures = recorder_stage<OptimalPicture>(recorder, count);
    Staged<OptimalScan> scans = recorder_stage<OptimalScan>(recorder, params.scan_count);
    if (!pictures.host || !scans.host)
        return false;
    for (int i = 0, first_scan = 0; i < count; first_scan += pictures.host[i++].scan_count) {
        OptimalPicture *picture = &pictures.host[i];
        if (!encode_stage_job(recorder, works[i], &picture->frame))
            return false;
        picture->is_progressive = works[i].encoding.kind == ENCODING_PROGRESSIVE_JPEG;
        lay_out_blocks(recorder, picture);
        lay_out_scans(recorder, script_of(works[i].in.shape, works[i].encoding),
                      {picture, pictures.device + i},
                      {scans.host + first_scan, scans.device + first_scan});
    }

    params.pictures = pictures.device;
    params.scans = scans.device;
    params.run = run;
    return map_tiles(recorder, pictures.host, count, scans.host, &params) &&
           optimal_transform_record(recorder, params) && optimal_count_record(recorder, params) &&
           optimal_tables_record(recorder, params) && optimal_pack_record(recorder, params) &&
           optimal_stuff_record(recorder, params);
}

size_t footprint(Shape shape, const Encoding *encoding)
{
    constexpr size_t MARKS_AND_RUNS = 12, A_SCAN = 6 << 10;
    constexpr size_t A_BLOCK =
        BLOCK_SIZE * sizeof(int16_t) + sizeof(BlockMasks) + MARKS_AND_RUNS + ROOM_A_BLOCK;
    EncodeJob frame = encode_lay_out(shape, encoding->subsample);
    return A_BLOCK * frame.mcu_count * frame.layout + A_SCAN * script_of(shape, *encoding).count;
}

size_t expected_size(Shape shape, const Encoding *encoding)
{
    constexpr size_t USUAL_HEADER = 64;
    return baseline_jpeg_encoder.expected_size(shape, encoding) +
           USUAL_HEADER * script_of(shape, *encoding).count;
}

} // namespace

const LaneEncoder optimal_jpeg_encoder = {footprint, expected_size, record};
