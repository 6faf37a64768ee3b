/* A thread block makes one scan's Huffman tables, with a thread for each symbol, and its header.
 * The counts and the codes' lengths give the scan's size, for which it takes and clears room. */
#include "jpeg_optimal/job.cuh"

namespace {

constexpr uint32_t THREADS = OPTIMAL_SYMBOLS;

/* What a thread knows of the scan so far. */
struct Tally {
    uint32_t header_size;
    uint64_t bits; /* of its own symbols */
};

/* Turns a table's counts into codes, and appends its segment to the header. False: too deep. */
DEVICE bool make_table(const OptimalScan &scan, int index, Tally &tally)
{
    __shared__ OptimalCode code;
    int symbol = static_cast<int>(threadIdx.x);
    uint32_t &entry = scan.tables[index * OPTIMAL_SYMBOLS + symbol], count = entry;
    __syncthreads(); /* the table before may still be in use */
    code.counts[symbol] = count;
    int symbols = __syncthreads_count(count != 0);
    if (count)
        optimal_sort(&code, symbol);
    __syncthreads();
    if (__syncthreads_or(symbol == 0 && !optimal_merge(&code, symbols)))
        return false;

    uint8_t *segment = scan.header + tally.header_size;
    tally.header_size += DHT_SYMBOLS_AT + symbols;
    if (symbol == 0) {
        write_segment_start(segment, MARKER_DHT, DHT_SYMBOLS_AT + symbols);
        segment[DHT_SLOT_AT] = scan_table_slot(scan.spec, index);
    } else if (symbol <= MAX_CODE_BITS) {
        segment[DHT_SLOT_AT + symbol] = static_cast<uint8_t>(code.of_length[symbol]);
    }
    if (count) {
        OptimalWord word = optimal_word(&code, symbol);
        segment[DHT_SYMBOLS_AT + word.rank] = static_cast<uint8_t>(symbol);
        entry = make_code(symbol, word.bits, word.length);
        tally.bits += uint64_t{count} * (word.length + symbol % 16);
    }
    return true;
}

/* NULL if the picture's room is used up. */
DEVICE uint32_t *take_room(OptimalPicture &picture, unsigned long long size)
{
    uint64_t at = atomicAdd(&picture.room_used, size);
    bool fits = at + size <= room_of(picture.block_count);
    return fits ? picture.room + at / WORD_BYTES : nullptr;
}

__global__ void __launch_bounds__(THREADS) make_tables(OptimalParams params)
{
    __shared__ uint32_t *words;
    OptimalScan &scan = params.scans[blockIdx.x];
    OptimalPicture &picture = *scan.picture;
    Tally tally = {};
    bool has_tables = true;
    for (int i = 0; has_tables && i < scan.table_count; i++)
        has_tables = make_table(scan, i, tally);

    uint64_t bits = scan.plain_bits + block_scan<THREADS>(tally.bits).total;
    uint64_t vectors = (bits + FILL_BITS) / (8 * sizeof(uint4)) + 1;
    if (threadIdx.x == 0) {
        scan.words = words = has_tables ? take_room(picture, vectors * sizeof(uint4)) : nullptr;
        scan.size = static_cast<uint32_t>((bits + FILL_BITS) / 8);
        scan.header_size =
            tally.header_size + write_scan_header(scan.header + tally.header_size, scan.spec,
                                                  components_of(picture.frame.layout));
        if (!words)
            atomicOr(&picture.is_declined, 1U);
    }
    __syncthreads();
    for (uint64_t i = threadIdx.x; words && i < vectors; i += THREADS)
        reinterpret_cast<uint4 *>(words)[i] = {};
}

} // namespace

bool optimal_tables_record(Recorder *recorder, const OptimalParams &params)
{
    return recorder_launch(recorder, make_tables, {params.scan_count, THREADS}, params);
}
