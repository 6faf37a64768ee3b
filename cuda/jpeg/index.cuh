/* Once sync.cuh has settled every subsequence's state, a last skim writes the blocks' positions
 * down. A chained scan tells each thread its first block. */
#pragma once

#include "jpeg/sync.cuh"

constexpr uint32_t INDEX_THREADS = 256;

/* Grammar::index for a scan with DC differences, which dc.cu goes on to check. */
template <class Grammar>
DEVICE uint32_t list_block_ends(const ScanJob &job, const Grammar &grammar, uint32_t index,
                                uint32_t entry, uint32_t block)
{
    uint32_t *const ends = job.block_ends;
    const uint32_t block_count = job.block_count;
    uint32_t furthest = 0;
    skim(job, grammar, index, entry, [&](const Symbol &symbol) {
        ends[min(block++, block_count)] = symbol.end;
        furthest = max(furthest, symbol.zigzag);
    });
    if (furthest >= ZIGZAG_AFTER_BAD_AC)
        *job.declined = 1;
    return block;
}

template <class Grammar>
__global__ void __launch_bounds__(INDEX_THREADS) index_blocks(ScanParams params)
{
    __shared__ Grammar grammar;
    Tile tile = this_tile(params.map);
    ScanJob &job = params.jobs[tile.picture];
    Span span = span_of(job, tile.index, INDEX_THREADS);
    if (!span.count)
        return;
    grammar.load(job);

    bool is_live = threadIdx.x < span.count;
    uint32_t index = span.first + threadIdx.x;
    Subsequence piece = is_live ? job.subsequences[index] : Subsequence{};
    Scanned<uint32_t> in_span = block_scan<INDEX_THREADS>(piece.blocks_ended);
    Link before_span = chained_scan(picture_links(params, tile), tile.index, in_span.total);
    if (!is_live)
        return;

    uint32_t block = static_cast<uint32_t>(before_span) + in_span.before;
    block = grammar.index(job, index, piece.entry, block);
    if (index + 1 == subsequence_count(job))
        job.blocks_found = block;
}

/* At most, since the stream is no longer than the file. */
template <uint32_t SIZE>
uint32_t spans_of(const ScanJob &job)
{
    constexpr uint32_t BYTES = SIZE * SUBSEQUENCE_BITS / 8;
    return (job.coded_end + BYTES - 1) / BYTES;
}

template <class Grammar>
bool record_skims(Recorder *recorder, ScanJobs jobs)
{
    for (ScanJob &job : jobs) {
        job.subsequences = recorder_take<Subsequence>(recorder, spans_of<1>(job));
        /* A spare entry takes the ends of any surplus blocks in a damaged scan. */
        if (job.kind != SCAN_FIRST_AC)
            job.block_ends = recorder_take<uint32_t>(recorder, size_t{job.block_count} + 1);
    }
    ScanParams sections, spans;
    return scan_params(recorder, jobs, spans_of<SECTION<Grammar>>, &sections) &&
           scan_params(recorder, jobs, spans_of<INDEX_THREADS>, &spans) &&
           recorder_launch_long(recorder, settle_sections<Grammar>,
                                {sections.map.blocks, SYNC_THREADS}, sections) &&
           recorder_launch(recorder, mend_seams<Grammar>,
                           {static_cast<uint32_t>(jobs.count), SYNC_THREADS}, sections) &&
           recorder_launch(recorder, index_blocks<Grammar>, {spans.map.blocks, INDEX_THREADS},
                           spans);
}
