/* Spells out a scan's blank cycle, on the host. */
#include "jpeg/scan_job.cuh"

namespace {

/* Symbol 0 is both a DC difference of 0 and the end of a block. */
Codeword code_of_zero(HuffmanSpec spec)
{
    const uint8_t *symbol = spec.data + MAX_CODE_BITS;
    uint32_t bits = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, bits *= 2)
        for (int left = spec.data[length - 1]; left > 0; left--, bits++)
            if (*symbol++ == 0)
                return {bits, length};
    return {};
}

} // namespace

BlankCycle blank_cycle(const HuffmanSpec *codes, const ScanJob &job)
{
    bool has_ac = job.kind == SCAN_SEQUENTIAL;
    Codeword zeros[CODES_IN_SCAN] = {};
    for (int which = 0; which < (has_ac ? CODES_IN_SCAN : job.last_dc_table + 1); which++)
        zeros[which] = code_of_zero(codes[which]);

    BlankCycle cycle = {};
    uint64_t bits = 0;
    for (uint32_t symbol = 0; symbol < 2 * job.table_period; symbol++) {
        bool is_dc = symbol % 2 == 0, is_coded = is_dc || has_ac;
        uint32_t which = dc_table_at(job, symbol / 2) + (is_dc ? LUMA_DC : LUMA_AC);
        Codeword code = is_coded ? zeros[which] : Codeword{};
        cycle.length += code.length;
        if ((is_coded && !code.length) || cycle.length > BlankCycle::MAX_LENGTH)
            return {};
        bits = bits << code.length | code.bits;
        cycle.symbol_starts[symbol + 1] = static_cast<uint8_t>(cycle.length);
    }

    uint32_t phase = 0;
    for (uint32_t &word : cycle.stream) {
        for (uint32_t filled = 0; cycle.length && filled < 32;) {
            uint64_t rest = bits << (64 - cycle.length + phase);
            uint32_t taken = min_size(cycle.length - phase, 32 - filled);
            word |= static_cast<uint32_t>(rest >> 32) >> filled;
            filled += taken;
            phase = phase + taken == cycle.length ? 0 : phase + taken;
        }
    }
    return cycle;
}
