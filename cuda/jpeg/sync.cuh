/* Finds where each block ends, after Weissenberger and Schmidt (arXiv 2111.09219). A Huffman
 * decoder that starts in the wrong state soon falls into step with the right one. So each thread
 * skims a run of subsequences from a guess. Then a subsequence is skimmed again whenever the one
 * before it is left in another state than it assumed. The first starts right, so when nothing
 * changes any more, all are right.
 *
 * A thread block settles one section of subsequences. A second kernel mends the few seams between
 * sections that are wrong. index.cuh then writes the positions down.
 *
 * The kernels are made for a Grammar, which holds a kind of scan's tables in shared memory:
 *   RUN      the subsequences in a run. Longer runs mean fewer guesses, but fewer threads
 *   load     has the thread block fetch the tables
 *   skim_to  serves skim.cuh
 *   index    skims a subsequence whose first block is known, and returns the block after it */
#pragma once

#include "jpeg/blank.cuh"

constexpr uint32_t SYNC_THREADS = 256;

template <class Grammar>
constexpr uint32_t MAX_SPAN = SYNC_THREADS *Grammar::RUN;

/* A section starts by skimming the end of the one before, so that most seams come out right. */
constexpr uint32_t LEAD_IN = 8;

template <class Grammar>
constexpr uint32_t SECTION = MAX_SPAN<Grammar> - LEAD_IN;

/* Mending is serial at worst, at some 10 us a round. No section is begun after this many, since the
 * CPU is then the better choice. One section never takes more rounds than it has subsequences. */
constexpr uint32_t MAX_MENDING_ROUNDS = 1024;

/* A span of subsequences, in shared memory. */
template <class Grammar>
struct Workspace {
    Subsequence subsequences[MAX_SPAN<Grammar>];
    uint32_t repeating[MAX_SPAN<Grammar> / WARP];
    /* The first of the unbroken run of repeating subsequences that ends just before each. */
    uint16_t blank_starts[MAX_SPAN<Grammar>];
    uint16_t queue[MAX_SPAN<Grammar>];
    uint32_t ever_queued;
};

struct Span {
    uint32_t first, count;
};

DEVICE uint32_t subsequence_count(const ScanJob &job)
{
    return (job.bit_count + SUBSEQUENCE_BITS - 1) / SUBSEQUENCE_BITS;
}

/* Subsequences are dealt out `size` to a part. The last parts may get none. */
DEVICE Span span_of(const ScanJob &job, uint32_t part, uint32_t size)
{
    uint32_t first = part * size, total = subsequence_count(job);
    return {first, first < total ? min(total - first, size) : 0};
}

template <class Grammar>
DEVICE void find_blank_starts(const ScanJob &job, Span span, Workspace<Grammar> &work)
{
    for (uint32_t i = threadIdx.x; i < MAX_SPAN<Grammar>; i += SYNC_THREADS) {
        uint32_t votes =
            __ballot_sync(WHOLE_WARP, i < span.count && repeats_cycle(job, span.first + i));
        if (i % WARP == 0)
            work.repeating[i / WARP] = votes;
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < span.count; i += SYNC_THREADS) {
        uint32_t word = i / WARP, breaks = ~work.repeating[word] & ((1U << i % WARP) - 1);
        while (!breaks && word > 0)
            breaks = ~work.repeating[--word];
        work.blank_starts[i] =
            static_cast<uint16_t>((word + 1) * WARP - __clz(static_cast<int>(breaks)));
    }
}

/* The entry to the span's subsequence `i`, going by what is known of those before it. */
template <class Grammar>
DEVICE uint16_t expected_entry(const ScanJob &job, Span span, const Workspace<Grammar> &work,
                               uint32_t i)
{
    if (i == 0)
        return work.subsequences[0].entry;
    uint32_t blank_start = work.blank_starts[i];
    if (blank_start < i) {
        State state = unpack_state(blank_start ? work.subsequences[blank_start - 1].exit
                                               : work.subsequences[0].entry);
        if (is_on_cycle(job, span.first + blank_start, state))
            return pack_state(follow_cycle(job.blank, state, i - blank_start));
    }
    return work.subsequences[i - 1].exit;
}

template <class Grammar>
DEVICE Subsequence skim_and_count(const ScanJob &job, const Grammar &grammar, uint32_t index,
                                  uint16_t entry)
{
    uint32_t blocks = 0;
    uint16_t exit = skim(job, grammar, index, entry,
                         [&](const Symbol &symbol) { blocks += symbol.blocks_ended; });
    return {entry, exit, blocks};
}

/* Skims stale subsequences until none is left, and returns the number of rounds. They are queued,
 * so that the few of the later rounds keep only one warp busy. */
template <class Grammar>
DEVICE uint32_t settle(const ScanJob &job, const Grammar &grammar, Span span,
                       Workspace<Grammar> &work)
{
    if (threadIdx.x == 0)
        work.ever_queued = 0;
    find_blank_starts(job, span, work);
    for (uint32_t rounds = 0, queued_before = 0;; rounds++) {
        for (uint32_t i = threadIdx.x; i < span.count; i += SYNC_THREADS) {
            uint16_t entry = expected_entry(job, span, work, i);
            if (entry == work.subsequences[i].entry)
                continue;
            work.subsequences[i].entry = entry;
            work.queue[atomicAdd(&work.ever_queued, 1) - queued_before] = static_cast<uint16_t>(i);
        }
        __syncthreads();
        uint32_t queued = work.ever_queued - queued_before;
        if (!queued)
            return rounds;
        queued_before += queued;
        for (uint32_t turn = threadIdx.x; turn < queued; turn += SYNC_THREADS) {
            uint32_t i = work.queue[turn];
            work.subsequences[i] =
                skim_and_count(job, grammar, span.first + i, work.subsequences[i].entry);
        }
        __syncthreads();
    }
}

DEVICE void copy_subsequences(Subsequence *to, const Subsequence *from, uint32_t count)
{
    for (uint32_t i = threadIdx.x; i < count; i += SYNC_THREADS)
        to[i] = from[i];
}

template <class Grammar>
__global__ void __launch_bounds__(SYNC_THREADS) settle_sections(ScanParams params)
{
    __shared__ Grammar grammar;
    __shared__ Workspace<Grammar> work;
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    Span own = span_of(job, tile.index, SECTION<Grammar>);
    if (!own.count)
        return;
    grammar.load(job);
    __syncthreads();

    uint32_t lead_in = tile.index ? LEAD_IN : 0, run_start = threadIdx.x * Grammar::RUN;
    Span span = {own.first - lead_in, own.count + lead_in};
    bool starts_blank = run_start == 0 && repeats_cycle(job, span.first);
    uint16_t state = starts_blank ? pack_state(guess_on_cycle(job, span.first)) : 0;
#pragma unroll 1
    for (uint32_t i = run_start; i < min(run_start + Grammar::RUN, span.count); i++) {
        work.subsequences[i] = skim_and_count(job, grammar, span.first + i, state);
        state = work.subsequences[i].exit;
    }
    settle(job, grammar, span, work);
    copy_subsequences(job.subsequences + own.first, work.subsequences + lead_in, own.count);
}

/* The first section from `from` on that does not start as its predecessor ends; 0 for none. */
template <class Grammar>
DEVICE uint32_t find_wrong_seam(const ScanJob &job, uint32_t from)
{
    __shared__ uint32_t first_wrong;
    __syncthreads();
    if (threadIdx.x == 0)
        first_wrong = UINT32_MAX;
    __syncthreads();
    uint32_t total = subsequence_count(job);
    for (; from * SECTION<Grammar> < total; from += SYNC_THREADS) {
        uint32_t section = from + threadIdx.x, first = section * SECTION<Grammar>;
        bool is_wrong =
            first < total && job.subsequences[first].entry != job.subsequences[first - 1].exit;
        if (is_wrong)
            atomicMin(&first_wrong, section);
        if (__syncthreads_or(is_wrong))
            return first_wrong;
    }
    return 0;
}

/* One block to a scan. */
template <class Grammar>
__global__ void __launch_bounds__(SYNC_THREADS) mend_seams(ScanParams params)
{
    __shared__ Grammar grammar;
    __shared__ Workspace<Grammar> work;
    ScanJob &job = params.jobs[blockIdx.x];
    uint32_t rounds = 0, section = find_wrong_seam<Grammar>(job, 1);
    if (section)
        grammar.load(job);
    for (; section && rounds < MAX_MENDING_ROUNDS;
         section = find_wrong_seam<Grammar>(job, section + 1)) {
        Span span = span_of(job, section, SECTION<Grammar>);
        copy_subsequences(work.subsequences, job.subsequences + span.first, span.count);
        __syncthreads();
        if (threadIdx.x == 0)
            work.subsequences[0] =
                skim_and_count(job, grammar, span.first, job.subsequences[span.first - 1].exit);
        rounds += 1 + settle(job, grammar, span, work);
        copy_subsequences(job.subsequences + span.first, work.subsequences, span.count);
    }
    if (section && threadIdx.x == 0) {
        job.bit_count = 0;
        *job.declined = 1;
    }
}
