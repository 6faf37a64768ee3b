/* Finds where each block ends, after Weissenberger and Schmidt (arXiv 2111.09219). A Huffman
 * decoder that starts in the wrong state soon falls into step with the right one. So each thread
 * skims a subsequence from a guess, and again whenever its predecessor leaves in another state than
 * it assumed. The first starts right, so when nothing changes any more, all are right.
 *
 * A thread block settles one segment of subsequences. A second kernel mends the few seams between
 * segments that are wrong, and a third skims once more to write the positions down. */
#include "jpeg/blank.cuh"

namespace {

/* A segment starts by skimming the end of the one before, so that most seams come out right. */
constexpr uint32_t THREADS = 256, LEAD_IN = 8, SEGMENT = THREADS - LEAD_IN;

/* Skimming is bound by latency. Aiming no higher keeps its addresses in registers. */
constexpr int BLOCKS_AT_ONCE = 4;

/* Mending is serial at worst. Past this many rounds, some 15 ms, the CPU is the better choice. */
constexpr uint32_t MAX_MENDING_ROUNDS = 1024;

/* A run of subsequences, one to a thread, in shared memory. */
struct Workspace {
    Subsequence subsequences[THREADS];
    uint32_t repeating[THREADS / WARP];
    uint8_t queue[THREADS];
    uint32_t ever_queued;
};

struct Span {
    uint32_t first, count;
};

DEVICE uint32_t subsequence_count(const ScanJob &job)
{
    return (job.bit_count + SUBSEQUENCE_BITS - 1) / SUBSEQUENCE_BITS;
}

DEVICE Span segment_span(const ScanJob &job, uint32_t segment)
{
    uint32_t first = segment * SEGMENT, total = subsequence_count(job);
    return {first, first < total ? min(total - first, uint32_t{SEGMENT}) : 0};
}

/* The first of the unbroken run of repeating subsequences that ends just before this thread's; its
 * own if there is none. */
DEVICE uint32_t find_blank_start(const ScanJob &job, Span span, Workspace &work)
{
    uint32_t me = threadIdx.x;
    uint32_t votes =
        __ballot_sync(WHOLE_WARP, me < span.count && repeats_cycle(job, span.first + me));
    if (me % WARP == 0)
        work.repeating[me / WARP] = votes;
    __syncthreads();
    uint32_t warp = me / WARP, breaks = ~votes & ((1U << me % WARP) - 1);
    while (!breaks && warp > 0)
        breaks = ~work.repeating[--warp];
    return warp * WARP + WARP - __clz(static_cast<int>(breaks));
}

/* The entry to this thread's subsequence, going by what is known of those before it. */
DEVICE uint16_t expected_entry(const ScanJob &job, Span span, const Workspace &work,
                               uint32_t blank_start)
{
    uint32_t me = threadIdx.x;
    if (blank_start < me) {
        State state = unpack_state(blank_start ? work.subsequences[blank_start - 1].exit
                                               : work.subsequences[0].entry);
        if (is_on_cycle(job, span.first + blank_start, state))
            return pack_state(follow_cycle(job.blank, state, me - blank_start));
    }
    return work.subsequences[me - 1].exit;
}

DEVICE void reskim(const ScanJob &job, const ScanTables &tables, uint32_t index, Subsequence &piece)
{
    uint32_t blocks = 0;
    piece.exit = skim(job, tables, index, piece.entry, [&](uint32_t, uint32_t) { blocks++; });
    piece.blocks_ended = blocks;
}

/* Skims the stale subsequences until none is left, and returns the number of rounds. They are
 * queued, so that the few of the later rounds keep only a few warps busy. */
DEVICE uint32_t settle(const ScanJob &job, const ScanTables &tables, Span span, Workspace &work,
                       bool is_stale)
{
    uint32_t me = threadIdx.x;
    if (me == 0)
        work.ever_queued = 0;
    uint32_t blank_start = find_blank_start(job, span, work);
    for (uint32_t rounds = 0, queued_before = 0;; rounds++) {
        if (is_stale)
            work.queue[atomicAdd(&work.ever_queued, 1) - queued_before] = static_cast<uint8_t>(me);
        uint32_t queued = __syncthreads_count(is_stale);
        if (!queued)
            return rounds;
        queued_before += queued;
        if (me < queued)
            reskim(job, tables, span.first + work.queue[me], work.subsequences[work.queue[me]]);
        __syncthreads();
        is_stale = false;
        if (me > 0 && me < span.count) {
            uint16_t entry = expected_entry(job, span, work, blank_start);
            is_stale = entry != work.subsequences[me].entry;
            work.subsequences[me].entry = entry;
        }
    }
}

__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE) settle_segments(ScanParams params)
{
    __shared__ ScanTables tables;
    __shared__ Workspace work;
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    Span own = segment_span(job, tile.index);
    if (!own.count)
        return;
    block_copy(&tables, job.huffman.tables);

    uint32_t me = threadIdx.x, lead_in = tile.index ? LEAD_IN : 0;
    Span span = {own.first - lead_in, own.count + lead_in};
    bool starts_blank = me == 0 && repeats_cycle(job, span.first);
    work.subsequences[me].entry = starts_blank ? pack_state(guess_on_cycle(job, span.first)) : 0;
    settle(job, tables, span, work, me < span.count);
    if (me < own.count)
        job.subsequences[own.first + me] = work.subsequences[lead_in + me];
}

/* The first segment from `from` on that does not start as its predecessor ends; 0 for none. */
DEVICE uint32_t find_wrong_seam(const ScanJob &job, uint32_t from)
{
    __shared__ uint32_t first_wrong;
    __syncthreads();
    if (threadIdx.x == 0)
        first_wrong = UINT32_MAX;
    __syncthreads();
    uint32_t total = subsequence_count(job);
    for (; from * SEGMENT < total; from += THREADS) {
        uint32_t segment = from + threadIdx.x, first = segment * SEGMENT;
        bool is_wrong =
            first < total && job.subsequences[first].entry != job.subsequences[first - 1].exit;
        if (is_wrong)
            atomicMin(&first_wrong, segment);
        if (__syncthreads_or(is_wrong))
            return first_wrong;
    }
    return 0;
}

/* One block to a scan. */
__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE) mend_seams(ScanParams params)
{
    __shared__ ScanTables tables;
    __shared__ Workspace work;
    ScanJob &job = params.jobs[blockIdx.x];
    uint32_t me = threadIdx.x, rounds = 0, segment = find_wrong_seam(job, 1);
    if (segment)
        block_copy(&tables, job.huffman.tables);
    for (; segment && rounds < MAX_MENDING_ROUNDS; segment = find_wrong_seam(job, segment + 1)) {
        Span span = segment_span(job, segment);
        if (me < span.count)
            work.subsequences[me] = job.subsequences[span.first + me];
        if (me == 0)
            work.subsequences[0].entry = job.subsequences[span.first - 1].exit;
        rounds += settle(job, tables, span, work, me == 0);
        if (me < span.count)
            job.subsequences[span.first + me] = work.subsequences[me];
    }
    if (segment && me == 0)
        job.bit_count = 0;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE) index_blocks(ScanParams params)
{
    __shared__ ScanTables tables;
    Tile tile = this_tile(params.map);
    ScanJob &job = params.jobs[tile.picture];
    Span span = segment_span(job, tile.index);
    if (!span.count)
        return;
    block_copy(&tables, job.huffman.tables);

    bool is_live = threadIdx.x < span.count;
    uint32_t index = span.first + threadIdx.x;
    Subsequence piece = is_live ? job.subsequences[index] : Subsequence{};
    Scanned<uint32_t> in_segment = block_scan<THREADS>(piece.blocks_ended);
    Link before_segment = chained_scan(picture_links(params, tile), tile.index, in_segment.total);
    if (!is_live)
        return;

    uint32_t *const ends = job.block_ends;
    const uint32_t block_count = job.block_count;
    uint32_t block = static_cast<uint32_t>(before_segment) + in_segment.before, furthest = 0;
    skim(job, tables, index, piece.entry, [&](uint32_t position, uint32_t zigzag) {
        ends[min(block++, block_count)] = position;
        furthest = max(furthest, zigzag);
    });
    if (furthest >= ZIGZAG_AFTER_BAD_AC)
        *job.declined = 1;
    if (index + 1 == subsequence_count(job))
        job.blocks_found = block;
}

/* At most: the stream is no longer than the file. */
uint32_t segments_of(const ScanJob &job)
{
    constexpr uint32_t SEGMENT_BYTES = SEGMENT * SUBSEQUENCE_BITS / 8;
    return (job.coded_end + SEGMENT_BYTES - 1) / SEGMENT_BYTES;
}

} // namespace

bool sync_record(Batch *batch, Staged<ScanJob> jobs, int count)
{
    for (int i = 0; i < count; i++) {
        ScanJob &job = jobs.host[i];
        job.subsequences = batch_take<Subsequence>(batch, size_t{segments_of(job)} * SEGMENT);
        /* One more takes the ends of blocks that should not be there. */
        job.block_ends = batch_take<uint32_t>(batch, size_t{job.block_count} + 1);
    }
    ScanParams params;
    return scan_params(batch, jobs, count, segments_of, &params) &&
           batch_launch(batch, settle_segments, {params.map.blocks, THREADS}, params) &&
           batch_launch(batch, mend_seams, {static_cast<uint32_t>(count), THREADS}, params) &&
           batch_launch(batch, index_blocks, {params.map.blocks, THREADS}, params);
}
