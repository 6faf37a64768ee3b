/* Each warp stuffs an even share of a scan's bytes. The first also copies the scan's header. A
 * chained scan gives their place in the batch's output. */
#include "jpeg/stuff.cuh"
#include "jpeg_optimal/job.cuh"

namespace {

DEVICE TileBytes find_share(const OptimalScan &scan, uint32_t index, uint32_t shares)
{
    uint32_t words = scan.size / WORD_BYTES / shares + 1, at = index * words * WORD_BYTES;
    if (at >= scan.size)
        return {};
    return {scan.words + index * words, 0, 0, min(scan.size - at, words * WORD_BYTES)};
}

__global__ void __launch_bounds__(STUFF_THREADS) stuff_scans(OptimalParams params)
{
    Tile group = this_tile(params.scan_groups);
    const OptimalScan &scan = params.scans[group.picture];
    const OptimalPicture &picture = *scan.picture;
    uint32_t lane = threadIdx.x % WARP, share = group.index * STUFF_WARPS + threadIdx.x / WARP;
    uint32_t shares = groups_of(scan.unit_count) * STUFF_WARPS;
    bool is_coded = !picture.is_declined, ends_picture = scan.is_last && share + 1 == shares;

    TileBytes bytes = is_coded ? find_share(scan, share, shares) : TileBytes{};
    uint32_t header_size = is_coded && share == 0 ? scan.header_size : 0;
    uint32_t end_size = is_coded && ends_picture ? MARKER_SIZE : 0;
    CodedSpan span = place_warp(params.byte_links, blockIdx.x,
                                measure(bytes) + (lane == 0 ? header_size + end_size : 0));
    uint64_t start = run_start(params.run);
    span = {start + span.begin, start + span.end};
    if (lane == 0 && scan.is_first && share == 0)
        picture.frame.span->begin = span.begin;
    if (lane == 0 && ends_picture)
        picture.frame.span->end = span.end;
    if (span.end > params.run.capacity)
        return;

    uint8_t *out = params.run.bytes + span.begin;
    for (uint32_t i = lane; i < header_size; i += WARP)
        out[i] = scan.header[i];
    write_stuffed(bytes, out + header_size);
    if (lane == 0 && end_size)
        end_file(params.run.bytes + span.end);
}

} // namespace

bool optimal_stuff_record(Recorder *recorder, const OptimalParams &params)
{
    return recorder_launch(recorder, stuff_scans, {params.scan_groups.blocks, STUFF_THREADS},
                           params);
}
