#include "jpeg/scan_list.cuh"

#include "codec/jpeg/markers.h"
#include "jpeg/dct.cuh"

namespace {

/* The components that a scan interleaves. */
struct Components {
    int first, count;
};

int scan_count(const JpegScan *file)
{
    return max_int(file->progressive_count, 1);
}

Components components_of(const JpegScan *file, int index)
{
    if (!file->progressive_count)
        return {0, file->components};
    return {file->progressive[index].first_component, file->progressive[index].component_count};
}

ScanKind kind_of(const JpegScan *file, int index)
{
    if (!file->progressive_count)
        return SCAN_SEQUENTIAL;
    const ProgressiveScan &scan = file->progressive[index];
    if (scan.first == 0)
        return scan.round ? SCAN_DC_REFINEMENT : SCAN_FIRST_DC;
    return scan.round ? SCAN_AC_REFINEMENT : SCAN_FIRST_AC;
}

int rank_of(const JpegScan *file, int index)
{
    ScanKind kind = kind_of(file, index);
    return kind == SCAN_AC_REFINEMENT ? kind + file->progressive[index].round - 1 : kind;
}

/* A component that has a scan to itself has one block in each MCU, and no blocks for padding. */
void lay_out_blocks(const JpegScan *file, Components components, int restart_interval, ScanJob *job)
{
    bool is_luma_alone = components.first == 0 && components.count == 1;
    int h_factor = is_luma_alone ? 1 : file->h_factor,
        v_factor = is_luma_alone ? 1 : file->v_factor;
    job->mcus_across = ceil_div(file->width, BLOCK_SIDE * h_factor);
    job->mcu_count = job->mcus_across * ceil_div(file->height, BLOCK_SIDE * v_factor);
    job->mcus_in_interval = restart_interval ? restart_interval : job->mcu_count;
    job->interval_count = (job->mcu_count + job->mcus_in_interval - 1) / job->mcus_in_interval;
    job->luma_blocks = components.first == 0 ? h_factor * v_factor : 1;
    job->blocks_in_mcu = job->luma_blocks + components.count - 1;
    job->block_count = job->mcu_count * job->blocks_in_mcu;
}

void locate_data(const uint8_t *on_card, size_t size, ScanJob *job)
{
    job->coded_begin = reinterpret_cast<uintptr_t>(on_card) % sizeof(uint4);
    job->coded = on_card - job->coded_begin;
    job->coded_end = job->coded_begin + static_cast<uint32_t>(size);
}

void describe_sequential(const DecodeWork &work, ScanJob *job)
{
    const JpegScan *file = work.input.scan;
    locate_data(work.data, file->data.size, job);
    job->end_marker = MARKER_EOI;
    lay_out_blocks(file, {0, file->components}, file->restart_interval, job);

    HuffmanSpec codes[CODES_IN_SCAN];
    for (int which = 0; which < CODES_IN_SCAN; which++)
        codes[which] = sequential_spec(file, which);
    bool shares_tables =
        same_spec(codes[LUMA_DC], codes[CHROMA_DC]) && same_spec(codes[LUMA_AC], codes[CHROMA_AC]);
    job->last_dc_table = CHROMA_DC;
    job->table_period = shares_tables ? 1 : job->blocks_in_mcu;
    job->blank = blank_cycle(codes, *job);
}

void describe_progressive(const DecodeWork &work, int index, ScanJob *job)
{
    const JpegScan *file = work.input.scan;
    const ProgressiveScan &scan = file->progressive[index];
    locate_data(work.data + scan.at, scan.size, job);
    job->end_marker = file->data.data[scan.at + scan.size - 1];
    lay_out_blocks(file, components_of(file, index), scan.restart_interval, job);
    job->first = scan.first;
    job->last = scan.last;
    job->low_bit = scan.low_bit;

    job->table_period = 1;
    if (job->kind != SCAN_FIRST_DC)
        return;
    job->last_dc_table = scan.component_count - 1;
    for (int i = 1; i < scan.component_count; i++)
        if (!same_spec(scan.codes[0], scan.codes[i]))
            job->table_period = job->blocks_in_mcu;
    job->blank = blank_cycle(scan.codes, *job);
}

ScanJob &job_of(const ScanList &list, int picture, int index)
{
    return list.all.at.host[list.places[picture][index]];
}

/* All AC scans of a component that is refined share its histories. */
void take_histories(Recorder *recorder, const ScanList &list, int picture)
{
    const JpegScan *file = list.works[picture].input.scan;
    History *histories[3] = {};
    for (int i = 0; i < file->progressive_count; i++) {
        History *&own = histories[file->progressive[i].first_component];
        if (!own && kind_of(file, i) == SCAN_AC_REFINEMENT)
            own = recorder_take<History>(recorder, job_of(list, picture, i).block_count);
    }
    for (int i = 0; i < file->progressive_count; i++)
        job_of(list, picture, i).histories = histories[file->progressive[i].first_component];
}

/* Gives each scan its place, and returns how many there are. */
int sort_by_rank(ScanList *list)
{
    int next[SCAN_RANKS] = {}, total = 0;
    for (int picture = 0; picture < list->work_count; picture++)
        for (int i = 0; i < scan_count(list->works[picture].input.scan); i++)
            next[rank_of(list->works[picture].input.scan, i)]++;
    for (int rank = 0; rank < SCAN_RANKS; rank++) {
        list->rank_starts[rank] = total;
        total += next[rank];
        next[rank] = list->rank_starts[rank];
    }
    for (int picture = 0; picture < list->work_count; picture++)
        for (int i = 0; i < scan_count(list->works[picture].input.scan); i++)
            list->places[picture][i] =
                static_cast<uint16_t>(next[rank_of(list->works[picture].input.scan, i)]++);
    return list->rank_starts[SCAN_RANKS] = total;
}

bool record_tables(Recorder *recorder, const ScanList &list)
{
    const JpegScan *sequential[LANE_MAX_TASKS] = {}, *progressive[LANE_MAX_TASKS] = {};
    int sequential_count = 0, progressive_count = 0;
    for (int picture = 0; picture < list.work_count; picture++) {
        const JpegScan *file = list.works[picture].input.scan;
        (file->progressive_count ? progressive[progressive_count++]
                                 : sequential[sequential_count++]) = file;
    }
    Huffman results[MAX_SCAN_JOBS];
    const Huffman *next_sequential = results, *next_progressive = results + sequential_count;
    if (!huffman_record(recorder, sequential, sequential_count, results) ||
        !huffman_record_progressive(recorder, progressive, progressive_count,
                                    results + sequential_count))
        return false;
    for (int picture = 0; picture < list.work_count; picture++) {
        const JpegScan *file = list.works[picture].input.scan;
        const Huffman *&next = file->progressive_count ? next_progressive : next_sequential;
        for (int i = 0; i < scan_count(file); i++)
            job_of(list, picture, i).huffman = *next++;
    }
    return true;
}

ScanJobs scans_of_ranks(const ScanList &list, int first, int last)
{
    int start = list.rank_starts[first];
    return {{list.all.at.host + start, list.all.at.device + start},
            list.rank_starts[last + 1] - start};
}

} // namespace

bool scans_list(Recorder *recorder, const DecodeWork *works, int count, ScanList *list)
{
    list->works = works;
    list->work_count = count;
    int total = sort_by_rank(list);
    list->all = {recorder_stage<ScanJob>(recorder, total), total};
    if (!list->all.at.host)
        return false;
    for (int picture = 0; picture < count; picture++) {
        const DecodeWork &work = works[picture];
        for (int i = 0; i < scan_count(work.input.scan); i++) {
            ScanJob *job = &job_of(*list, picture, i);
            job->kind = kind_of(work.input.scan, i);
            job->declined = work.declined;
            if (job->kind == SCAN_SEQUENTIAL)
                describe_sequential(work, job);
            else
                describe_progressive(work, i, job);
        }
        take_histories(recorder, *list, picture);
    }
    return record_tables(recorder, *list);
}

ScanJobs scans_of_kinds(const ScanList &list, ScanKind first, ScanKind last)
{
    return scans_of_ranks(list, first, last);
}

ScanJobs scans_of_round(const ScanList &list, int round)
{
    return scans_of_ranks(list, SCAN_AC_REFINEMENT + round - 1, SCAN_AC_REFINEMENT + round - 1);
}

int scans_of_component(const ScanList &list, int picture, int component, ComponentScan *found)
{
    const JpegScan *file = list.works[picture].input.scan;
    int count = 0;
    for (int i = 0; i < scan_count(file); i++) {
        Components components = components_of(file, i);
        int order = component - components.first;
        if (order < 0 || order >= components.count)
            continue;
        const ScanJob *job = list.all.at.device + list.places[picture][i];
        int luma_blocks = static_cast<int>(job_of(list, picture, i).luma_blocks);
        if (order == 0 && luma_blocks > 1)
            found[count++] = {job, 0, file->h_factor, file->v_factor};
        else
            found[count++] = {job, luma_blocks + order - 1, 1, 1};
    }
    return count;
}

size_t scans_footprint(const JpegScan *file)
{
    constexpr size_t DC_BYTES = sizeof(BlockHead) + sizeof(uint32_t);
    /* Its tables, and the rounding of its several pieces of memory. */
    constexpr size_t SCAN_BYTES = 2 * sizeof(Steps);
    ScanJob job = {};
    lay_out_blocks(file, {0, file->components}, 0, &job);
    size_t size = file->data.size + sizeof(SequentialTables) + job.block_count * DC_BYTES;
    if (file->progressive_count)
        size += job.block_count * sizeof(History);
    for (int i = 0; i < file->progressive_count; i++) {
        lay_out_blocks(file, components_of(file, i), 0, &job);
        size +=
            SCAN_BYTES + (file->progressive[i].first ? job.block_count * sizeof(BlockStart) : 0);
    }
    return size;
}

bool scan_params(Recorder *recorder, ScanJobs jobs, uint32_t (*tiles_of)(const ScanJob &),
                 ScanParams *params)
{
    uint32_t tiles[MAX_SCAN_JOBS];
    for (int i = 0; i < jobs.count; i++)
        tiles[i] = tiles_of(jobs.at.host[i]);
    if (!recorder_map_tiles(recorder, tiles, jobs.count, &params->map))
        return false;
    params->jobs = jobs.at.device;
    params->links = recorder_stage<Link>(recorder, params->map.blocks).device;
    return params->links != nullptr;
}
