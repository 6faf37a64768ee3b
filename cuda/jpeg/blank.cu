/* Spells out a scan's blank cycle, on the host. */
#include "jpeg/scan_job.cuh"

namespace {

/* Symbol 0 is both a DC difference of 0 and the end of a block. */
Codeword code_of_zero(HuffmanSpec spec)
{
    Codeword codewords[256];
    codewords[0] = {};
    list_codewords(spec, codewords);
    return codewords[0];
}

} // namespace

BlankCycle blank_cycle(const JpegScan *scan, const ScanJob &job)
{
    Codeword codes[CODES_IN_SCAN] = {code_of_zero(scan->dc[0]), code_of_zero(scan->ac[0])};
    if (job.table_period > 1) {
        codes[CHROMA_DC] = code_of_zero(scan->dc[1]);
        codes[CHROMA_AC] = code_of_zero(scan->ac[1]);
    }

    BlankCycle cycle = {};
    uint64_t bits = 0;
    for (uint32_t symbol = 0; symbol < 2 * job.table_period; symbol++) {
        Codeword code = codes[(symbol / 2 < job.luma_blocks ? LUMA_DC : CHROMA_DC) + symbol % 2];
        cycle.length += code.length;
        if (!code.length || cycle.length > BlankCycle::MAX_LENGTH)
            return {};
        bits = bits << code.length | code.bits;
        cycle.symbol_starts[symbol + 1] = static_cast<uint8_t>(cycle.length);
    }

    uint32_t left = 0;
    for (uint32_t at = 0; cycle.length && at < 8 * sizeof cycle.stream; at++) {
        left = (left ? left : cycle.length) - 1;
        cycle.stream[at / 32] |= (bits >> left & 1) << (31 - at % 32);
    }
    return cycle;
}
