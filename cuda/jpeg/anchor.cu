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

constexpr uint32_t GUESS_THREADS = 512, SCOUTS = 256, TRIAL_BLOCKS = SCOUTS;

/* Where there is no history, bits read well at any block. So only blocks that have some, and begin
 * with a symbol, are evidence. */
constexpr uint32_t MIN_EVIDENCE = 64;

/* In a sweep, each thread tries some starts within its own stretch of bits. The longer wrong
 * readers last, the more starts lead to the truth, so the next start moves on with the symbols
 * read. */
constexpr uint32_t STRETCH_BITS = 96, SYMBOLS_A_BIT = 4;
constexpr uint32_t MAX_SWEEPS = 24;

/* An estimate is taken to be off by at most one part in this many of the way to the nearest anchor.
 */
constexpr uint32_t DRIFT_PARTS = 3;

struct Weights {
    uint32_t corrections;
    uint32_t symbols; /* in no unit: in photographs they grow as the root of the history does */
};

DEVICE Weights weigh_blocks(const ScanJob &job, uint32_t first, uint32_t end)
{
    Weights sums = {};
    for (uint32_t block = first; block < end; block++) {
        uint32_t count = __popcll(in_band(job, __ldg(job.histories + block)));
        sums.corrections += count;
        sums.symbols += 2 + static_cast<uint32_t>(7 * sqrtf(static_cast<float>(count)));
    }
    return sums;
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
    uint32_t start;
    uint32_t block = 0, evidence = 0;
    int zero = -1;
    uint32_t base = start; /* as in walk.cuh */
    uint32_t position = start;
    bool may_end_band = false;
};

/* Takes one symbol. False: the reader is wrong. */
DEVICE bool step_on(const uint32_t *stream, const Trial &trial, Scout &scout)
{
    const Corrections &list = trial.blocks[scout.block];
    uint32_t window = bits_at(stream, scout.position);
    uint32_t step = listed_step(&trial.table, window);
    scout.base += step_bits(step);
    scout.zero += static_cast<int>(step_advance(step));
    if (step && scout.zero < list.last_zero) {
        scout.position = scout.base + list.in_earlier_blocks + list.before_zero[scout.zero];
        scout.may_end_band = step_value_bits(step); /* which never follows sixteen zeros */
        return true;
    }
    bool ends_band = is_end_of_band(step);
    bool is_right = ends_band ? scout.may_end_band : step && fills_band(list, scout.zero);
    uint32_t next = scout.block + (ends_band ? step_run(step, window) : 1);
    scout.evidence += (&list + 1)->in_earlier_blocks != list.in_earlier_blocks;
    scout.block = next;
    scout.zero = -1;
    scout.may_end_band = !ends_band;
    scout.position = scout.base + trial.blocks[min(next, TRIAL_BLOCKS)].in_earlier_blocks;
    return is_right;
}

/* Tries starts from `from` on. True: `scout` has lasted through the trial. */
DEVICE bool try_stretch(const ScanJob &job, const Trial &trial, uint32_t from, Scout &scout)
{
    const uint32_t *stream = job.stream;
    const uint32_t end = job.bit_count;
    scout = {from};
    for (uint32_t symbols = SYMBOLS_A_BIT; scout.start < end; symbols++) {
        bool is_right = step_on(stream, trial, scout) && scout.position < end;
        if (is_right && scout.block < TRIAL_BLOCKS)
            continue;
        if (is_right && scout.evidence >= MIN_EVIDENCE)
            return true;
        scout = {max(from + symbols / SYMBOLS_A_BIT, scout.start + 1)};
        if (scout.start >= from + STRETCH_BITS)
            break;
    }
    return false;
}

/* What the nearest anchors, or the scan's ends, say of a part's guess. */
struct Bearing {
    int miss;
    uint32_t distance; /* in parts */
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
    return {static_cast<int>(weighed / (back + on)), static_cast<uint32_t>(min(back, on))};
}

/* False: the trial's blocks have too little history to tell. */
DEVICE bool prepare_trial(const ScanJob &job, uint32_t first_block, Trial &trial)
{
    block_copy(&trial.table, job.huffman.tables);
    History band = in_band(job, job.histories[first_block + threadIdx.x]);
    Scanned<uint32_t> corrections = block_scan<SCOUTS>(static_cast<uint32_t>(__popcll(band)));
    list_corrections(job, band, corrections.before, trial.blocks[threadIdx.x]);
    if (threadIdx.x == 0) {
        trial.blocks[TRIAL_BLOCKS].in_earlier_blocks = static_cast<uint16_t>(corrections.total);
        trial.survivors = 0;
    }
    return __syncthreads_count(band != 0) >= static_cast<int>(MIN_EVIDENCE);
}

/* One thread block to a part. It sweeps outwards from the estimate, and starts again when a nearer
 * anchor gives a better one. */
__global__ void __launch_bounds__(SCOUTS) find_anchors(ScanParams params)
{
    __shared__ Trial trial;
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    uint32_t index = tile.index + 1;
    Part &part = job.parts[index];
    if (!part.guessed_block || !prepare_trial(job, part.guessed_block, trial))
        return;

    constexpr uint32_t REACH = SCOUTS / 2 * STRETCH_BITS;
    Bearing bearing = {0, 2 * MAX_PARTS};
    for (uint32_t sweep = 0, swept = 0; sweep < MAX_SWEEPS; sweep++, swept += REACH) {
        Bearing latest = take_bearing(job, index);
        if (2 * latest.distance <= bearing.distance) {
            bearing = latest;
            swept = 0;
        }
        if (swept > bearing.distance * (job.bit_count / job.part_count / DRIFT_PARTS))
            return;
        uint32_t offset = swept + threadIdx.x % (SCOUTS / 2) * STRETCH_BITS;
        uint32_t from = part.guessed_position + bearing.miss +
                        (threadIdx.x < SCOUTS / 2 ? offset : -offset - STRETCH_BITS);
        Scout scout = {};
        bool has_lasted = try_stretch(job, trial, from, scout);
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
           recorder_launch(recorder, find_anchors, {params.map.blocks, SCOUTS}, params);
}
