/* Describes a batch's planes, and records the decoder's passes. */
#include "jpeg/decode.cuh"

#include <array>

#include "jpeg/dct.cuh"
#include "jpeg/scan_list.cuh"

namespace {

/* natural_index would copy its table at every call. */
constexpr auto NATURAL_ORDER = [] {
    std::array<uint8_t, BLOCK_SIZE> order = {};
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++)
        order[zigzag] = static_cast<uint8_t>(natural_index(zigzag));
    return order;
}();

/* A table in staging, as it is filled. */
template <class T>
struct Listed {
    Staged<T> at;
    int count;

    T &add()
    {
        return at.host[count++];
    }
};

struct PlaneList {
    Listed<PlaneJob> sequential, progressive;
    Listed<ComponentScan> later_scans;
    Listed<ColourJob> colours;
    PlaneJob *latest[3]; /* of each component of the picture in hand; or NULL */
};

int round_down(int value, int step)
{
    return value - value % step;
}

/* The region, grown so that no thread straddles its edge. */
Rect decoded_rect(const DecodeRequest *request)
{
    Rect region = request->region;
    static_assert(REGION_X_STEP % COLOUR_RUN == 0 && REGION_Y_STEP % BLOCK_SIDE == 0);
    int left = round_down(region.x, REGION_X_STEP), top = round_down(region.y, REGION_Y_STEP);
    return {left, top, region.x + region.width - left, region.y + region.height - top};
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

bool can_join(const PlaneJob &earlier, const PlaneJob &plane)
{
    return earlier.output_count < MAX_PLANE_OUTPUTS && earlier.outputs[0].block_side > 1 &&
           plane.outputs[0].block_side > 1 && earlier.first_column == plane.first_column &&
           earlier.first_row == plane.first_row && earlier.columns == plane.columns &&
           earlier.block_count == plane.block_count;
}

/* `plane` comes filled in, except for the fields that depend on the component. */
void add_plane(PlaneList *list, const ScanList &scans, int picture, int component, PlaneJob plane)
{
    const JpegScan *scan = scans.works[picture].input.scan;
    PlaneJob *&latest = list->latest[component];
    if (latest && !scan->progressive_count && can_join(*latest, plane)) {
        latest->outputs[latest->output_count++] = plane.outputs[0];
        return;
    }
    ComponentScan found[MAX_PROGRESSIVE_SCANS];
    plane.rest_count = scans_of_component(scans, picture, component, found) - 1;
    plane.head = found[0];
    plane.rest = list->later_scans.at.device + list->later_scans.count;
    for (int i = 1; i <= plane.rest_count; i++)
        list->later_scans.add() = found[i];
    const uint8_t *quantisers = scan->quantisers[component];
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++)
        plane.slots[zigzag] = {NATURAL_ORDER[zigzag], quantisers[zigzag]};
    latest = &(scan->progressive_count ? list->progressive : list->sequential).add();
    *latest = plane;
}

PlaneJob plane_at(int block_side, Rect rect, Image out)
{
    PlaneJob plane = {};
    plane.first_column = rect.x / block_side;
    plane.first_row = rect.y / block_side;
    plane.columns = ceil_div(rect.width, block_side);
    plane.block_count = plane.columns * ceil_div(rect.height, block_side);
    plane.outputs[plane.output_count++] = {block_side, out};
    return plane;
}

Image take_plane(Recorder *recorder, Rect rect)
{
    return recorder_take_image(recorder, {rect.width, rect.height, 1});
}

void list_planes(Recorder *recorder, const ScanList &scans, int picture, const DecodeView &view,
                 PlaneList *list)
{
    Rect rect = decoded_rect(view.request);
    bool is_gray = view.out.shape.channels == 1;
    Image luma = is_gray ? view.out : take_plane(recorder, rect);
    add_plane(list, scans, picture, 0, plane_at(BLOCK_SIDE / view.request->reduction, rect, luma));
    if (is_gray)
        return;

    ChromaLayout layout = chroma_layout(scans.works[picture].input.scan, view.request->reduction);
    Rect part = chroma_rect(layout, rect);
    Image cb = take_plane(recorder, part), cr = take_plane(recorder, part);
    add_plane(list, scans, picture, 1, plane_at(layout.block_side, part, cb));
    add_plane(list, scans, picture, 2, plane_at(layout.block_side, part, cr));

    ColourJob &colour = list->colours.add();
    colour.luma = luma;
    colour.cb = cb;
    colour.cr = cr;
    colour.out = view.out;
    colour.rect = rect;
    colour.chroma_rect = part;
    colour.upsampling = choose_upsampling(layout);
    colour.halves_rows = layout.y_step == 2;
}

/* False: no room. */
bool stage_lists(Recorder *recorder, const ScanList &scans, PlaneList *list)
{
    size_t sequential = 0, progressive = 0, later_scans = 0;
    for (const DecodeWork *work = scans.works; work < scans.works + scans.work_count; work++) {
        (work->input.scan->progressive_count ? progressive : sequential) += work->view_count;
        later_scans += static_cast<size_t>(work->input.scan->progressive_count) * work->view_count;
    }
    list->sequential.at = recorder_stage<PlaneJob>(recorder, 3 * sequential);
    list->progressive.at = recorder_stage<PlaneJob>(recorder, 3 * progressive);
    list->later_scans.at = recorder_stage<ComponentScan>(recorder, 3 * later_scans);
    list->colours.at = recorder_stage<ColourJob>(recorder, sequential + progressive);
    return list->sequential.at.host && list->progressive.at.host && list->later_scans.at.host &&
           list->colours.at.host;
}

bool record_planes(Recorder *recorder, const ScanList &scans)
{
    PlaneList list = {};
    if (!stage_lists(recorder, scans, &list))
        return false;
    for (int picture = 0; picture < scans.work_count; picture++) {
        const DecodeWork &work = scans.works[picture];
        list.latest[0] = list.latest[1] = list.latest[2] = nullptr;
        for (int i = 0; i < work.view_count; i++)
            list_planes(recorder, scans, picture, work.views[i], &list);
    }
    return idct_record(recorder, list.sequential.at, list.sequential.count) &&
           progressive_idct_record(recorder, list.progressive.at, list.progressive.count) &&
           colour_record(recorder, list.colours.at, list.colours.count);
}

/* Finds where each block lies in each scan. */
bool record_scans(Recorder *recorder, const ScanList &scans)
{
    bool ok = unstuff_record(recorder, scans.all) &&
              sequential_scans_record(recorder,
                                      scans_of_kinds(scans, SCAN_SEQUENTIAL, SCAN_SEQUENTIAL)) &&
              first_scans_record(recorder, scans_of_kinds(scans, SCAN_FIRST_DC, SCAN_FIRST_AC)) &&
              dc_record(recorder, scans_of_kinds(scans, SCAN_SEQUENTIAL, SCAN_FIRST_DC));
    for (int round = 1; ok && scans_of_round(scans, round).count; round++)
        ok = refine_record(recorder, scans_of_round(scans, round));
    return ok;
}

size_t footprint(const CodedInput *input, const DecodeRequest *request)
{
    size_t samples = size_mul(request->region.width, request->region.height) * 3;
    return scans_footprint(input->scan) + (request->luma ? 0 : samples);
}

bool record(Recorder *recorder, const DecodeWork *works, int count)
{
    ScanList scans;
    return scans_list(recorder, works, count, &scans) && record_scans(recorder, scans) &&
           record_planes(recorder, scans);
}

} // namespace

const LaneDecoder jpeg_lane_decoder = {decoded_rect, footprint, record};
