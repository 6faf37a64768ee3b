/* Finds the blocks of sequential scans. */
#include "jpeg/index.cuh"

namespace {

struct Sequential {
    static constexpr uint32_t RUN = 4;
    SequentialTables tables;

    __device__ __forceinline__ void load(const ScanJob &job)
    {
        block_copy(&tables, reinterpret_cast<const SequentialTables *>(job.huffman.tables));
    }

    /* The 1 bits that pad a restart interval are no code, so they read as part of a DC symbol,
     * which the restart then forgets. */
    template <class Visitor>
    __device__ __forceinline__ void skim_to(const ScanJob &job, uint32_t /*interval*/,
                                            uint32_t limit, BitReader &reader, State &state,
                                            Visitor &visit) const
    {
        const uint32_t luma_blocks = job.luma_blocks, period = job.table_period;
        const int last_for_several = static_cast<int>(limit) - QUICK_BITS;
        while (reader.position < limit) {
            int which = (state.zigzag ? LUMA_AC : LUMA_DC) + (state.block >= luma_blocks);
            /* Near a block's end or the limit, several symbols could pass it. */
            bool takes_several = state.zigzag + MAX_LEADING_ADVANCE < BLOCK_SIZE &&
                                 static_cast<int>(reader.position) <= last_for_several;
            uint32_t step =
                next_step(takes_several ? &tables.several[which] : &tables.one[which],
                          reader_peek(reader), [&] { return &job.huffman.codes[which]; });
            reader_skip(reader, step_bits(step));
            state.zigzag += step_advance(step);
            if (state.zigzag >= BLOCK_SIZE) {
                visit(Symbol{0, 0, reader.position, step, state.zigzag, 1});
                state.zigzag = 0;
                state.block++;
            }
            state.block = state.block == period ? 0 : state.block;
        }
    }

    __device__ __forceinline__ uint32_t index(const ScanJob &job, uint32_t subsequence,
                                              uint32_t entry, uint32_t block) const
    {
        return list_block_ends(job, *this, subsequence, entry, block);
    }
};

} // namespace

bool sequential_scans_record(Recorder *recorder, ScanJobs sequential)
{
    return record_skims<Sequential>(recorder, sequential);
}
