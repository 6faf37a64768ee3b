#include "codec/jpeg/encoder/scan_code.h"

#include <string.h>

#include "codec/jpeg/jpeg_tables.h"
#include "codec/jpeg/optimal_code.h"
#include "codec/jpeg/segments.h"

static void add_standard_table(ScanCode *code, HuffmanSpec table, bool is_dc, int chroma)
{
    const uint8_t *symbol = table.data + MAX_CODE_BITS;
    uint32_t word = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, word *= 2) {
        for (int left = table.data[length - 1]; left > 0; left--, symbol++) {
            int index = (is_dc ? symbol_index(*symbol, INDEX_DC) : *symbol) | chroma * INDEX_CHROMA;
            scan_code_set(code, index, word++, length, index_extra_length(index));
        }
    }
}

void scan_code_standard(ScanCode *code, int components)
{
    for (int chroma = 0; chroma <= (components > 1); chroma++) {
        add_standard_table(code, jpeg_standard_dc(chroma), true, chroma);
        add_standard_table(code, jpeg_standard_ac(chroma), false, chroma);
    }
}

/* Neighbours are often alike. Counting them apart saves each from waiting for the one before. */
static void count_tokens(const TokenList *tokens, uint32_t counts[INDEX_COUNT])
{
    enum { WAYS = 4 };
    uint32_t ways[INDEX_COUNT][WAYS] = {0};
    for (const TokenChunk *chunk = tokens->first; chunk; chunk = chunk->next) {
        int i = 0;
        for (; i + WAYS <= chunk->count; i += WAYS) {
#pragma GCC unroll 4
            for (int way = 0; way < WAYS; way++)
                ways[chunk->tokens[i + way] >> TOKEN_BITS][way]++;
        }
        for (; i < chunk->count; i++)
            ways[chunk->tokens[i] >> TOKEN_BITS][0]++;
    }
    for (int index = 0; index < INDEX_COUNT; index++)
        counts[index] = ways[index][0] + ways[index][1] + ways[index][2] + ways[index][3];
}

enum { NO_SYMBOL = -1 };

/* The index's symbol, if the table in `slot` is the one that codes it. A refining scan's new
 * coefficients all have size 1, and their other extra bits are corrections. */
static int symbol_in_table(ScanSpec scan, int slot, int index)
{
    int high = index_high(index), low = index_low(index);
    bool is_chroma = scan.component == ALL_COMPONENTS ? index >= INDEX_CHROMA : scan.component > 0;
    if (low == INDEX_RAW || slot != ((low == INDEX_DC ? 0 : AC_FLAG) | is_chroma))
        return NO_SYMBOL;
    if (low == INDEX_DC)
        return high;
    return symbol_index(high, scan.refines ? min_int(low, 1) : low);
}

/* Gives each symbol that occurs its word, and appends the DHT segment. */
static bool make_table(OptimalCode *optimal, int slot, OptimalWord *words, Buffer *file, Error *err)
{
    int symbols = 0;
    for (int symbol = 0; symbol < OPTIMAL_SYMBOLS; symbol++) {
        if (optimal->counts[symbol]) {
            optimal_sort(optimal, symbol);
            symbols++;
        }
    }
    if (!optimal_merge(optimal, symbols))
        return error_set(err, ERR_OUTPUT, "cannot encode JPEG: Huffman code size table overflow");

    uint8_t head[1 + MAX_CODE_BITS] = {(uint8_t)slot}, ranked[OPTIMAL_SYMBOLS];
    for (int length = 1; length <= MAX_CODE_BITS; length++)
        head[length] = (uint8_t)optimal->of_length[length];
    for (int symbol = 0; symbol < OPTIMAL_SYMBOLS; symbol++) {
        if (optimal->counts[symbol]) {
            words[symbol] = optimal_word(optimal, symbol);
            ranked[words[symbol].rank] = (uint8_t)symbol;
        }
    }
    return segment_append(file, MARKER_DHT, (Bytes){head, sizeof head},
                          (Bytes){ranked, (size_t)symbols}, err);
}

static bool fit_table(ScanCode *code, ScanSpec scan, int slot, const uint32_t *counts, Buffer *file,
                      Error *err)
{
    OptimalCode optimal = {0};
    OptimalWord words[OPTIMAL_SYMBOLS] = {0};
    int symbols[INDEX_COUNT];
    for (int index = 0; index < INDEX_COUNT; index++) {
        symbols[index] = counts[index] ? symbol_in_table(scan, slot, index) : NO_SYMBOL;
        if (symbols[index] != NO_SYMBOL)
            optimal.counts[symbols[index]] += counts[index];
    }
    if (!make_table(&optimal, slot, words, file, err))
        return false;
    for (int index = 0; index < INDEX_COUNT; index++) {
        if (symbols[index] != NO_SYMBOL) {
            OptimalWord word = words[symbols[index]];
            scan_code_set(code, index, word.bits, (int)word.length, token_extra_length(index));
        }
    }
    return true;
}

bool scan_code_fit(ScanCode *code, ScanSpec scan, int components, const TokenList *tokens,
                   Buffer *file, Error *err)
{
    uint32_t counts[INDEX_COUNT];
    count_tokens(tokens, counts);
    for (int length = 0; length <= TOKEN_BITS; length++)
        scan_code_set(code, symbol_index(length, INDEX_RAW), 0, 0, length);
    for (int table = 0; table < scan_table_count(scan, components); table++)
        if (!fit_table(code, scan, scan_table_slot(scan, table), counts, file, err))
            return false;
    return true;
}
