/* Tables are built on the card, since every optimised JPEG has its own and they are 20 times the
 * size of the codes. */
#include "jpeg/huffman.cuh"

#include <string.h>

namespace {

constexpr int BUILD_THREADS = 256;

struct BuildParams {
    const ScanCodes *codes;
    ScanTables *tables;
};

/* Extends `step` by the AC symbols whose codes still end within QUICK_BITS. */
DEVICE uint16_t extend_step(uint32_t step, const HuffmanCode *ac, uint32_t window)
{
    uint32_t bits = step_bits(step), advance = step_advance(step);
    while (bits < QUICK_BITS && advance <= MAX_LEADING_ADVANCE) {
        uint32_t next = search_step(ac, window << bits, QUICK_BITS - static_cast<int>(bits));
        if (!next)
            break;
        advance += step_advance(next);
        bits += step_bits(next);
    }
    return make_step(bits, 0, advance);
}

/* One block builds one table. */
__global__ void __launch_bounds__(BUILD_THREADS) build_step_tables(BuildParams params)
{
    unsigned set = blockIdx.x / CODES_IN_SCAN, which = blockIdx.x % CODES_IN_SCAN;
    const HuffmanCode *codes = params.codes[set].codes;
    StepTable *table = &params.tables[set].tables[which];
    for (uint32_t index = threadIdx.x; index < TABLE_ENTRIES; index += BUILD_THREADS) {
        bool is_quick = index < QUICK_ENTRIES;
        uint32_t window = is_quick ? index << (32 - QUICK_BITS)
                                   : (index - QUICK_ENTRIES + FIRST_HIGH_PATTERN) << MAX_CODE_BITS;
        uint32_t one = search_step(&codes[which], window, is_quick ? QUICK_BITS : MAX_CODE_BITS);
        table->one.steps[index] = static_cast<uint16_t>(one);
        table->several.steps[index] = one ? extend_step(one, &codes[which | LUMA_AC], window) : 0;
    }
}

HuffmanSpec spec_of(const JpegScan *scan, int which)
{
    int chroma = scan->components > 1 && which >= CHROMA_DC;
    return which % 2 ? scan->ac[chroma] : scan->dc[chroma];
}

bool same_codes(const JpegScan *a, const JpegScan *b)
{
    for (int which = 0; which < CODES_IN_SCAN; which++)
        if (!same_spec(spec_of(a, which), spec_of(b, which)))
            return false;
    return true;
}

void copy_codes(const JpegScan *scan, ScanCodes *to)
{
    for (int which = 0; which < CODES_IN_SCAN; which++) {
        HuffmanSpec spec = spec_of(scan, which);
        HuffmanCode *code = &to->codes[which];
        memcpy(code->counts, spec.data, MAX_CODE_BITS);
        memcpy(code->symbols, spec.data + MAX_CODE_BITS, spec.size - MAX_CODE_BITS);
        code->is_ac = which % 2;
    }
}

} // namespace

bool same_spec(HuffmanSpec a, HuffmanSpec b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

void list_codewords(HuffmanSpec spec, Codeword *codewords)
{
    const uint8_t *symbol = spec.data + MAX_CODE_BITS;
    uint32_t bits = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, bits *= 2)
        for (int left = spec.data[length - 1]; left > 0; left--)
            codewords[*symbol++] = {bits++, length};
}

bool huffman_record(Recorder *recorder, const JpegScan *const *scans, int count, Huffman *results)
{
    const JpegScan *distinct[LANE_MAX_TASKS];
    int set_of[LANE_MAX_TASKS];
    int sets = 0;
    for (int i = 0; i < count; i++) {
        int set = 0;
        while (set < sets && !same_codes(distinct[set], scans[i]))
            set++;
        if (set == sets)
            distinct[sets++] = scans[i];
        set_of[i] = set;
    }

    Staged<ScanCodes> codes = recorder_stage<ScanCodes>(recorder, sets);
    if (!codes.host)
        return false;
    for (int set = 0; set < sets; set++)
        copy_codes(distinct[set], &codes.host[set]);
    ScanTables *tables = recorder_take<ScanTables>(recorder, sets);
    for (int i = 0; i < count; i++)
        results[i] = {codes.device + set_of[i], tables + set_of[i]};

    Grid grid = {static_cast<uint32_t>(sets) * CODES_IN_SCAN, BUILD_THREADS};
    return recorder_launch(recorder, build_step_tables, grid, BuildParams{codes.device, tables});
}
