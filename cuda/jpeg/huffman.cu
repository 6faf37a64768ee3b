/* Tables are built on the card, since every optimised JPEG has its own and they are 20 times the
 * size of the codes. */
#include "jpeg/huffman.cuh"

#include <string.h>

namespace {

constexpr int BUILD_THREADS = 256;

constexpr int MAX_VALUE_BITS = 15;
/* A larger coefficient could overflow libjpeg's 16 bits as it is refined. */
constexpr int MAX_COEFFICIENT_BITS = 14;

template <class Tables>
struct BuildParams {
    const HuffmanCode *codes;
    Tables *tables;
};

/* The bits that a table's entry stands for, and the step that they begin with. */
struct Entry {
    uint32_t window;
    uint16_t step;
};

DEVICE Entry entry_at(const HuffmanCode *code, uint32_t index)
{
    bool is_quick = index < QUICK_ENTRIES;
    uint32_t window = is_quick ? index << (32 - QUICK_BITS)
                               : (index - QUICK_ENTRIES + FIRST_HIGH_PATTERN) << MAX_CODE_BITS;
    uint32_t step = search_step(code, window, is_quick ? QUICK_BITS : MAX_CODE_BITS);
    return {window, static_cast<uint16_t>(step)};
}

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

/* One block builds one code's tables. */
__global__ void __launch_bounds__(BUILD_THREADS)
    build_sequential_tables(BuildParams<SequentialTables> params)
{
    unsigned set = blockIdx.x / CODES_IN_SCAN, which = blockIdx.x % CODES_IN_SCAN;
    const HuffmanCode *codes = params.codes + size_t{set} * CODES_IN_SCAN;
    SequentialTables *tables = &params.tables[set];
    for (uint32_t index = threadIdx.x; index < TABLE_ENTRIES; index += BUILD_THREADS) {
        Entry one = entry_at(&codes[which], index);
        tables->one[which].steps[index] = one.step;
        tables->several[which].steps[index] =
            one.step ? extend_step(one.step, &codes[which | LUMA_AC], one.window) : 0;
    }
}

__global__ void __launch_bounds__(BUILD_THREADS) build_progressive_tables(BuildParams<Steps> params)
{
    for (uint32_t index = threadIdx.x; index < TABLE_ENTRIES; index += BUILD_THREADS)
        params.tables[blockIdx.x].steps[index] = entry_at(&params.codes[blockIdx.x], index).step;
}

bool same_codes(const JpegScan *a, const JpegScan *b)
{
    for (int which = 0; which < CODES_IN_SCAN; which++)
        if (!same_spec(sequential_spec(a, which), sequential_spec(b, which)))
            return false;
    return true;
}

void copy_code(HuffmanSpec spec, bool is_ac, HuffmanCode *code)
{
    memcpy(code->counts, spec.data, MAX_CODE_BITS);
    memcpy(code->symbols, spec.data + MAX_CODE_BITS, spec.size - MAX_CODE_BITS);
    code->is_ac = is_ac;
    code->max_value_bits = MAX_VALUE_BITS;
}

int code_count(const ProgressiveScan &scan)
{
    return scan.codes[0].size ? scan.component_count : 0;
}

void copy_progressive_codes(const ProgressiveScan &scan, HuffmanCode *codes)
{
    for (int i = 0; i < code_count(scan); i++)
        copy_code(scan.codes[i], scan.first > 0, &codes[i]);
    if (scan.first == 0)
        return;
    codes->has_runs = true;
    codes->max_value_bits = scan.round ? 1 : MAX_COEFFICIENT_BITS - scan.low_bit;
}

} // namespace

HuffmanSpec sequential_spec(const JpegScan *scan, int which)
{
    return which < LUMA_AC ? scan->dc[which] : scan->ac[which - LUMA_AC];
}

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

    uint32_t total = sets * CODES_IN_SCAN;
    Staged<HuffmanCode> codes = recorder_stage<HuffmanCode>(recorder, total);
    if (!codes.host)
        return false;
    HuffmanCode *next = codes.host;
    for (int set = 0; set < sets; set++)
        for (int which = 0; which < CODES_IN_SCAN; which++)
            copy_code(sequential_spec(distinct[set], which), which >= LUMA_AC, next++);
    auto *tables = recorder_take<SequentialTables>(recorder, sets);
    for (int i = 0; i < count; i++)
        results[i] = {codes.device + ptrdiff_t{set_of[i]} * CODES_IN_SCAN, tables[set_of[i]].one};
    return recorder_launch(recorder, build_sequential_tables, {total, BUILD_THREADS},
                           {codes.device, tables});
}

bool huffman_record_progressive(Recorder *recorder, const JpegScan *const *files, int count,
                                Huffman *results)
{
    uint32_t total = 0;
    for (int i = 0; i < count; i++)
        for (int scan = 0; scan < files[i]->progressive_count; scan++)
            total += code_count(files[i]->progressive[scan]);
    Staged<HuffmanCode> codes = recorder_stage<HuffmanCode>(recorder, total);
    if (!codes.host)
        return false;
    auto *tables = recorder_take<Steps>(recorder, total);
    for (int i = 0, next = 0; i < count; i++) {
        for (int scan = 0; scan < files[i]->progressive_count; scan++) {
            copy_progressive_codes(files[i]->progressive[scan], codes.host + next);
            *results++ = {codes.device + next, tables + next};
            next += code_count(files[i]->progressive[scan]);
        }
    }
    return recorder_launch(recorder, build_progressive_tables, {total, BUILD_THREADS},
                           {codes.device, tables});
}
