/* Finds places in the middle of a refinement scan from which it can be read.
 *
 * A reader that starts at a guess does not fall into step as in other scans, since it also has to
 * be at the right block. So the block is chosen, its position is estimated from the histories, and
 * readers are tried at many positions around that. A wrong one soon meets something that encoders
 * do not write: a symbol that passes the band's end, or two ends of band that would have been one
 * run. Dozens of those that start near the truth fall into step instead. One that lasts through a
 * trial of some hundred blocks gives the anchor.
 *
 * All this only saves time. refine.cu proves each anchor, and does without those that are missing.
 */
#include <math.h>

#include "jpeg/refinement.cuh"

namespace {

constexpr uint32_t GUESS_THREADS = 1024, SCOUTS = 384, TRIAL_BLOCKS = SCOUTS;

/* Where there is no history, bits read well at any block. So only blocks that have some, and begin
 * with a symbol, are evidence. */
constexpr uint32_t MIN_EVIDENCE = 96;

/* In a sweep, each warp moves along a strip of the scan while it reads this many symbols, and
 * starts a reader there whenever one has failed. One symbol for each bit finds a truth within the
 * strip about every other time. */
constexpr uint32_t SWEEP_SYMBOLS = 512, STRIP_BITS = SWEEP_SYMBOLS * WARP;

/* A search goes on for longer where more parts would otherwise be left to one warp. */
constexpr uint32_t SWEEPS_A_PART = 3, MAX_SWEEPS = 14;

struct Weights {
    uint32_t corrections;
    uint32_t symbols; /* in no unit: in photographs they grow as the root of the history does */
};

DEVICE Weights weigh_blocks(const ScanJob &job, uint32_t first, uint32_t end)
{
    uint32_t corrections = 0, blocks = end > first ? end - first : 0;
#pragma unroll 8
    for (uint32_t block = first; block < end; block++)
        corrections += __popcll(in_band(job, __ldg(job.histories + block)));
    float root = sqrtf(static_cast<float>(corrections) * static_cast<float>(blocks));
    return {corrections, 2 * blocks + static_cast<uint32_t>(7 * root)};
}

/* One thread block to a scan. Each thread weighs a run of blocks, and makes the guess for a part
 * that is due to start within it. */
__global__ void __launch_bounds__(GUESS_THREADS) guess_places(ScanParams params)
{
    const ScanJob &job = params.jobs[blockIdx.x];
    if (is_declined(job) || !job.part_count)
        return;
    uint32_t run = (job.block_count + GUESS_THREADS - 1) / GUESS_THREADS;
    uint32_t first = threadIdx.x * run, end = min(first + run, job.block_count);
    Weights own = weigh_blocks(job, first, end);
    Scanned<uint64_t> corrections = block_scan<GUESS_THREADS>(uint64_t{own.corrections});
    Scanned<uint64_t> symbols = block_scan<GUESS_THREADS>(uint64_t{own.symbols});
    if (corrections.total >= job.bit_count || end + TRIAL_BLOCKS >= job.block_count)
        return;

    uint64_t symbol_bits = job.bit_count - corrections.total;
    uint64_t from = corrections.before + symbols.before * symbol_bits / symbols.total;
    uint64_t to = corrections.before + own.corrections +
                  (symbols.before + own.symbols) * symbol_bits / symbols.total;
    uint64_t part = to * job.part_count / job.bit_count;
    if (part == from * job.part_count / job.bit_count || part >= job.part_count)
        return;
    job.parts[part].guessed_block = end;
    job.parts[part].guessed_position = static_cast<uint32_t>(to);
}

struct Trial {
    Steps table;
    Corrections blocks[TRIAL_BLOCKS + 1];
    uint32_t survivors;
};

/* A reader on trial. */
struct Scout {
    uint32_t start, block;
    uint32_t base; /* its position, less the trial's correction bits so far */
    uint32_t position = start, evidence = 0;
    int zero = -1;
    bool may_end_band = false;
};

/* Takes one symbol. False: the reader is wrong. It does not branch, since at nearly every step some
 * thread of the warp ends a block. */
DEVICE bool step_on(const uint32_t *stream, int width, const Trial &trial, Scout &scout)
{
    const Corrections::Head head = trial.blocks[scout.block].head;
    uint32_t window = bits_at(stream, scout.position);
    uint32_t step = listed_step(&trial.table, window);
    int zero = scout.zero + static_cast<int>(step_advance(step));
    bool ends_band = is_end_of_band(step), ends_block = zero >= head.last_zero;
    bool is_right = ends_band ? scout.may_end_band : !ends_block | fills_band(width, head, zero);

    scout.base += step_bits(step);
    scout.block += ends_band ? step_run(step, window) : ends_block;
    scout.evidence += ends_block & (head.count != 0);
    scout.zero = ends_block ? -1 : zero;
    scout.may_end_band = !ends_band & (step_value_bits(step) != 0);
    const Corrections &list = trial.blocks[min(scout.block, TRIAL_BLOCKS)];
    uint32_t corrections = list.before_zero[zero & (BLOCK_SIZE - 1)];
    scout.position = scout.base + list.head.in_earlier_blocks + (ends_block ? 0 : corrections);
    return is_right & (step != 0);
}

/* Starts readers at `first_block`, along the strip. True: `scout` has lasted through the trial. */
DEVICE bool try_strip(const ScanJob &job, const Trial &trial, uint32_t strip, uint32_t first_block,
                      Scout &scout)
{
    const uint32_t *stream = job.stream;
    const uint32_t end = job.bit_count, strip_end = min(strip + STRIP_BITS, end);
    const uint32_t earlier = trial.blocks[first_block].head.in_earlier_blocks;
    const int width = band_width(job);
    uint32_t next = strip + threadIdx.x % WARP;
    for (scout = {next, first_block, next - earlier}; scout.start < strip_end;) {
        bool is_right = step_on(stream, width, trial, scout) & (scout.position < end);
        bool is_through = scout.block >= TRIAL_BLOCKS;
        if (is_right & is_through & (scout.evidence >= MIN_EVIDENCE))
            return true;
        next += WARP;
        if (!is_right | is_through)
            scout = {next, first_block, next - earlier};
    }
    return false;
}

/* How far a warp's strip lies from the estimate. Pairs of warps take the two sides, and the pairs
 * and the sweeps share out the distances, of which the short ones come up most. */
DEVICE int strip_offset(uint32_t sweep, uint32_t reach)
{
    constexpr float GOLDEN_RATIO = 0.618034F, PAIRS = SCOUTS / (2.0F * WARP);
    uint32_t warp = threadIdx.x / WARP, pair = warp / 2;
    float shift = GOLDEN_RATIO * static_cast<float>(sweep);
    float quantile = (static_cast<float>(pair) + shift - floorf(shift)) / PAIRS;
    int distance = static_cast<int>(quantile * quantile * static_cast<float>(reach));
    return (warp % 2 ? distance : -distance) - static_cast<int>(STRIP_BITS / 2);
}

/* What the nearest anchors, or the scan's ends, say of a part's guess. */
struct Bearing {
    int miss;
    uint32_t nearest, gap; /* in parts: to the nearer of the two, and between them */
};

DEVICE int miss_of(const ScanJob &job, uint32_t part)
{
    bool is_end = part == 0 || part == job.part_count;
    return is_end ? 1 : *static_cast<const volatile int *>(&job.parts[part].miss);
}

/* Other thread blocks find their anchors meanwhile. All threads of this one get one answer. */
DEVICE Bearing take_bearing(const ScanJob &job, uint32_t part)
{
    __shared__ int misses[MAX_PARTS + 1];
    static_assert(MAX_PARTS < SCOUTS);
    if (threadIdx.x <= job.part_count)
        misses[threadIdx.x] = miss_of(job, threadIdx.x);
    __syncthreads();
    int back = 1, on = 1;
    const int *own = misses + part;
    while (!own[-back])
        back++;
    while (!own[on])
        on++;
    int64_t weighed = int64_t{own[-back] >> 1} * on + int64_t{own[on] >> 1} * back;
    return {static_cast<int>(weighed / (back + on)), static_cast<uint32_t>(min(back, on)),
            static_cast<uint32_t>(back + on)};
}

/* False: the trial's blocks have too little history to tell. */
DEVICE bool prepare_trial(const ScanJob &job, uint32_t first_block, Trial &trial)
{
    block_copy(&trial.table, job.huffman.tables);
    History band = in_band(job, job.histories[first_block + threadIdx.x]);
    Scanned<uint32_t> corrections = block_scan<SCOUTS>(static_cast<uint32_t>(__popcll(band)));
    list_corrections(band_width(job), band, corrections.before, trial.blocks[threadIdx.x]);
    if (threadIdx.x == 0) {
        trial.blocks[TRIAL_BLOCKS].head.in_earlier_blocks =
            static_cast<uint16_t>(corrections.total);
        trial.survivors = 0;
    }
    return __syncthreads_count(band != 0) >= static_cast<int>(MIN_EVIDENCE);
}

/* One thread block to a part. Its search narrows as the neighbours find their anchors. */
__global__ void __launch_bounds__(SCOUTS) find_anchors(ScanParams params)
{
    __shared__ Trial trial;
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    uint32_t index = tile.index + 1;
    Part &part = job.parts[index];
    if (!part.guessed_block || !prepare_trial(job, part.guessed_block, trial))
        return;

    for (uint32_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        Bearing bearing = take_bearing(job, index);
        if (sweep >= SWEEPS_A_PART * bearing.gap)
            return;
        /* An estimate is mostly off by a small part of the way to the nearest anchor. */
        uint32_t reach =
            bearing.nearest * (job.bit_count / job.part_count) / (sweep % 3 == 2 ? 1 : 4);
        int strip =
            static_cast<int>(part.guessed_position) + bearing.miss + strip_offset(sweep, reach);
        /* Each sweep starts a block later, since at some blocks no wrong start falls into step. */
        Scout scout = {};
        bool has_lasted = try_strip(job, trial, max(strip, 0), sweep, scout);
        if (has_lasted && atomicAdd(&trial.survivors, 1) == 0) {
            part.anchor = {part.guessed_block + TRIAL_BLOCKS, scout.position,
                           scout.block - TRIAL_BLOCKS};
            part.miss = static_cast<int>(scout.start - part.guessed_position) * 2 + 1;
        }
        if (__syncthreads_or(has_lasted))
            return;
    }
}

uint32_t anchors_of(const ScanJob &job)
{
    return job.part_count ? job.part_count - 1 : 0;
}

} // namespace

bool anchor_record(Recorder *recorder, ScanJobs jobs)
{
    ScanParams params;
    return scan_params(recorder, jobs, anchors_of, &params) &&
           recorder_launch(recorder, guess_places,
                           {static_cast<uint32_t>(jobs.count), GUESS_THREADS}, params) &&
           recorder_launch_long(recorder, find_anchors, {params.map.blocks, SCOUTS}, params);
}
