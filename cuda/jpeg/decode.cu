/* Describes a batch's scans and planes, and records the decoder's passes over them. */
#include "jpeg/decode.cuh"

#include "jpeg/dct.cuh"
#include "jpeg/planes.cuh"

namespace {

/* The batch's planes and conversions, as they are listed. */
struct PlaneList {
    Staged<PlaneJob> planes;
    Staged<ColourJob> colours;
    int plane_count, colour_count;
};

/* How libjpeg decodes chroma: reduced less than luma where that spares upsampling both ways. */
struct ChromaLayout {
    int block_side, x_step, y_step;
    int width, height;
};

int round_down(int value, int step)
{
    return value - value % step;
}

uint32_t mcu_count(const JpegScan *scan)
{
    return ceil_div(scan->width, BLOCK_SIDE * scan->h_factor) *
           ceil_div(scan->height, BLOCK_SIDE * scan->v_factor);
}

void describe_scan(const DecodeWork &work, Huffman huffman, ScanJob *job)
{
    const JpegScan *scan = work.scan;
    job->coded_begin = reinterpret_cast<uintptr_t>(work.data) % sizeof(uint4);
    job->coded = work.data - job->coded_begin;
    job->coded_end = job->coded_begin + static_cast<uint32_t>(scan->data.size);
    job->huffman = huffman;
    job->declined = work.declined;

    job->mcus_across = ceil_div(scan->width, BLOCK_SIDE * scan->h_factor);
    job->mcu_count = mcu_count(scan);
    job->mcus_in_interval = scan->restart_interval ? scan->restart_interval : job->mcu_count;
    job->interval_count = (job->mcu_count + job->mcus_in_interval - 1) / job->mcus_in_interval;
    job->luma_blocks = scan->h_factor * scan->v_factor;
    job->blocks_in_mcu = job->luma_blocks + scan->components - 1;
    job->block_count = job->mcu_count * job->blocks_in_mcu;

    bool shares_tables = scan->components == 1 || (same_spec(scan->dc[0], scan->dc[1]) &&
                                                   same_spec(scan->ac[0], scan->ac[1]));
    job->table_period = shares_tables ? 1 : job->blocks_in_mcu;
    job->blank = blank_cycle(scan, *job);
}

ChromaLayout chroma_layout(const JpegScan *scan, int reduction)
{
    ChromaLayout layout = {BLOCK_SIDE / reduction, scan->h_factor, scan->v_factor, 0, 0};
    if (reduction > 1 && layout.x_step == 2 && layout.y_step == 2)
        layout = {2 * layout.block_side, 1, 1, 0, 0};
    layout.width = ceil_div(scan->width, reduction * layout.x_step);
    layout.height = ceil_div(scan->height, reduction * layout.y_step);
    return layout;
}

Upsampling choose_upsampling(const ChromaLayout &layout)
{
    if (layout.x_step == 1)
        return UPSAMPLE_NONE;
    if (layout.block_side == 1 || layout.width <= 2)
        return UPSAMPLE_REPEAT;
    return layout.y_step == 2 ? UPSAMPLE_BOTH : UPSAMPLE_ACROSS;
}

/* The chroma samples that `rect` needs, with the neighbours that upsampling weighs in. */
Rect chroma_rect(const ChromaLayout &layout, Rect rect)
{
    int x_halo = layout.x_step - 1, y_halo = layout.y_step - 1;
    int left = round_down(max_int(rect.x / layout.x_step - x_halo, 0), COLOUR_RUN);
    int top = round_down(max_int(rect.y / layout.y_step - y_halo, 0), BLOCK_SIDE);
    int right = min_int(ceil_div(rect.x + rect.width, layout.x_step) + x_halo, layout.width);
    int bottom = min_int(ceil_div(rect.y + rect.height, layout.y_step) + y_halo, layout.height);
    return {left, top, right - left, bottom - top};
}

/* `plane` comes filled in, except for the fields that depend on the component. */
void add_plane(PlaneList *list, const JpegScan *scan, int component, PlaneJob plane)
{
    plane.first_in_mcu = component ? scan->h_factor * scan->v_factor + component - 1 : 0;
    plane.h_factor = component ? 1 : scan->h_factor;
    plane.v_factor = component ? 1 : scan->v_factor;
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++)
        plane.slots[zigzag] = {static_cast<uint8_t>(natural_index(zigzag)),
                               scan->quantisers[component][zigzag]};
    list->planes.host[list->plane_count++] = plane;
}

PlaneJob plane_at(const ScanJob *job, int block_side, Rect rect, Image out)
{
    PlaneJob plane = {};
    plane.scan = job;
    plane.block_side = block_side;
    plane.first_column = rect.x / block_side;
    plane.first_row = rect.y / block_side;
    plane.columns = ceil_div(rect.width, block_side);
    plane.block_count = plane.columns * ceil_div(rect.height, block_side);
    plane.out = out;
    return plane;
}

Image take_plane(Recorder *recorder, Rect rect)
{
    return recorder_take_image(recorder, {rect.width, rect.height, 1});
}

void list_planes(Recorder *recorder, const DecodeWork &work, const ScanJob *job, PlaneList *list)
{
    Rect rect = jpeg_decoded_rect(work.request);
    bool is_gray = work.out.shape.channels == 1;
    Image luma = is_gray ? work.out : take_plane(recorder, rect);
    add_plane(list, work.scan, 0, plane_at(job, BLOCK_SIDE / work.request->reduction, rect, luma));
    if (is_gray)
        return;

    ChromaLayout layout = chroma_layout(work.scan, work.request->reduction);
    Rect part = chroma_rect(layout, rect);
    Image cb = take_plane(recorder, part), cr = take_plane(recorder, part);
    add_plane(list, work.scan, 1, plane_at(job, layout.block_side, part, cb));
    add_plane(list, work.scan, 2, plane_at(job, layout.block_side, part, cr));

    ColourJob &colour = list->colours.host[list->colour_count++];
    colour.luma = luma;
    colour.cb = cb;
    colour.cr = cr;
    colour.out = work.out;
    colour.rect = rect;
    colour.chroma_rect = part;
    colour.upsampling = choose_upsampling(layout);
    colour.halves_rows = layout.y_step == 2;
}

bool record_planes(Recorder *recorder, const DecodeWork *works, const ScanJob *jobs, int count)
{
    PlaneList list = {recorder_stage<PlaneJob>(recorder, size_t{3} * count),
                      recorder_stage<ColourJob>(recorder, count), 0, 0};
    if (!list.planes.host || !list.colours.host)
        return false;
    for (int i = 0; i < count; i++)
        list_planes(recorder, works[i], &jobs[i], &list);
    return idct_record(recorder, list.planes, list.plane_count) &&
           colour_record(recorder, list.colours, list.colour_count);
}

} // namespace

bool scan_params(Recorder *recorder, Staged<ScanJob> jobs, int count,
                 uint32_t (*tiles_of)(const ScanJob &), ScanParams *params)
{
    uint32_t tiles[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        tiles[i] = tiles_of(jobs.host[i]);
    if (!recorder_map_tiles(recorder, tiles, count, &params->map))
        return false;
    params->jobs = jobs.device;
    params->links = recorder_stage<Link>(recorder, params->map.blocks).device;
    return params->links != nullptr;
}

Rect jpeg_decoded_rect(const DecodeRequest *request)
{
    Rect region = request->region;
    static_assert(REGION_X_STEP % COLOUR_RUN == 0 && REGION_Y_STEP % BLOCK_SIDE == 0);
    int left = round_down(region.x, REGION_X_STEP), top = round_down(region.y, REGION_Y_STEP);
    return {left, top, region.x + region.width - left, region.y + region.height - top};
}

size_t jpeg_decode_footprint(const JpegScan *scan, const DecodeRequest *request)
{
    size_t blocks = size_t{mcu_count(scan)} * (scan->h_factor * scan->v_factor + 2);
    size_t samples = size_mul(request->region.width, request->region.height) * 3;
    return scan->data.size + sizeof(ScanTables) + blocks * (sizeof(BlockHead) + sizeof(uint32_t)) +
           (request->luma ? 0 : samples);
}

bool jpeg_decode_record(Recorder *recorder, const DecodeWork *works, int count)
{
    const JpegScan *scans[LANE_MAX_TASKS] = {};
    Huffman huffman[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        scans[i] = works[i].scan;
    Staged<ScanJob> jobs = recorder_stage<ScanJob>(recorder, count);
    if (!jobs.host || !huffman_record(recorder, scans, count, huffman))
        return false;
    for (int i = 0; i < count; i++)
        describe_scan(works[i], huffman[i], &jobs.host[i]);
    return unstuff_record(recorder, jobs, count) && sync_record(recorder, jobs, count) &&
           dc_record(recorder, jobs, count) && record_planes(recorder, works, jobs.device, count);
}
