#include "codec/jpeg/decoder/huffman.h"

#include <string.h>

#include "core/bytes.h"

enum { ZERO_RUN = 15 };

typedef struct {
    int advance;
    int size; /* of the bits that follow its word */
    bool is_run_length;
} Symbol;

static Symbol meaning_of(CodeKind kind, int byte)
{
    int run = byte >> 4, size = byte & 15;
    if (size > 0 || run == ZERO_RUN || kind == CODE_DC)
        return (Symbol){.advance = run + 1, .size = size};
    bool is_run_length = kind == CODE_BAND;
    return (Symbol){END_OF_BLOCK, is_run_length ? run : 0, is_run_length};
}

static bool is_allowed(const HuffmanCode *code, Symbol symbol)
{
    return symbol.is_run_length || symbol.size <= code->max_size;
}

static bool has_sign(Symbol symbol)
{
    return symbol.size > 0 && !symbol.is_run_length;
}

/* A value whose first bit is 0 is negative. */
static Step make_step(Symbol symbol, unsigned word, int word_length, bool is_negative)
{
    int length = word_length + symbol.size, offset = 0;
    if (symbol.is_run_length)
        offset = 1 << symbol.size;
    else if (is_negative)
        offset = 1 - (1 << symbol.size);
    return (Step){.length = (uint8_t)length,
                  .rest = (uint8_t)(WORD_BITS - length),
                  .advance = (uint8_t)symbol.advance,
                  .first_advance = 1,
                  .base = (uint16_t)((unsigned)offset - (word << symbol.size))};
}

/* False if the code was this one already. */
static bool change_code(HuffmanCode *code, HuffmanSpec spec, CodeKind kind, int max_size)
{
    if (code->kind == kind && code->max_size == max_size &&
        bytes_equal(spec, (Bytes){code->spec, code->spec_size}))
        return false;
    *code = (HuffmanCode){.kind = kind, .max_size = max_size, .spec_size = spec.size};
    memcpy(code->spec, spec.data, spec.size);
    for (int i = 0, word = 0, at = MAX_CODE_BITS; i < MAX_CODE_BITS; i++, word *= 2) {
        code->offsets[i] = at - word;
        at += spec.data[i];
        word += spec.data[i];
        code->limits[i] = (uint16_t)(word << (MAX_CODE_BITS - 1 - i));
    }
    return true;
}

/* A step, and the bits that a look has to cover to tell it. */
typedef struct {
    Step step;
    unsigned prefix;
    int prefix_length;
} Entry;

/* Lists the steps of one symbol that a look can tell, by the length of their words. */
static int list_entries(const HuffmanCode *code, int look, Entry entries[2 * MAX_SYMBOLS])
{
    int count = 0;
    for (int length = 1; length <= look; length++) {
        unsigned end = code->limits[length - 1] >> (MAX_CODE_BITS - length);
        for (unsigned word = end - code->spec[length - 1]; word < end; word++) {
            int byte = code->spec[code->offsets[length - 1] + (int)word];
            Symbol symbol = meaning_of(code->kind, byte);
            int sign_bits = has_sign(symbol);
            if (!is_allowed(code, symbol) || length + sign_bits > look ||
                length + symbol.size > MAX_STEP_BITS)
                continue;
            for (int sign = 0; sign <= sign_bits; sign++)
                entries[count++] = (Entry){make_step(symbol, word, length, sign < sign_bits),
                                           word << sign_bits | (unsigned)sign, length + sign_bits};
        }
    }
    return count;
}

static void fill(Step *steps, int look, Entry entry)
{
    int free_bits = look - entry.prefix_length;
    Step *first = steps + ((size_t)entry.prefix << free_bits);
    for (int i = 0; i < 1 << free_bits; i++)
        first[i] = entry.step;
}

static void fill_singles(Step *steps, int look, const Entry *entries, int count)
{
    memset(steps, 0, sizeof(Step) << look);
    for (int i = 0; i < count; i++)
        fill(steps, look, entries[i]);
}

static void copy_lengths(const Step *steps, int look, uint8_t *lengths)
{
    for (int i = 0; i < 1 << look; i++)
        lengths[i] = steps[i].length;
}

void short_table_build(ShortTable *table, HuffmanSpec spec, CodeKind kind, int max_size)
{
    if (!change_code(&table->code, spec, kind, max_size))
        return;
    Entry entries[2 * MAX_SYMBOLS];
    fill_singles(table->steps, SHORT_LOOK, entries,
                 list_entries(&table->code, SHORT_LOOK, entries));
    copy_lengths(table->steps, SHORT_LOOK, table->lengths);
}

/* Fills in the steps whose first symbol is spelled by `bits`, value and all. */
static void fill_pairs(Step *steps, const Step *first, unsigned bits, const Entry *entries,
                       int count)
{
    int value = step_value(first, (uint64_t)bits << first->rest);
    int room = LONG_LOOK - first->length;
    if (value < INT8_MIN || value > INT8_MAX)
        return;
    /* A sign may make a prefix a bit longer than the next one in the list. */
    for (const Entry *next = entries; next < entries + count && next->prefix_length <= room + 1;
         next++) {
        int length = first->length + next->step.length;
        if (next->prefix_length > room || length > MAX_STEP_BITS)
            continue;
        Step pair = {.length = (uint8_t)length,
                     .rest = (uint8_t)(WORD_BITS - length),
                     .advance = (uint8_t)(first->advance + next->step.advance),
                     .first_length = first->length,
                     .first_advance = first->advance,
                     .first_value = (int8_t)value,
                     .base = (uint16_t)(next->step.base - (bits << next->step.length))};
        fill(steps, LONG_LOOK,
             (Entry){pair, bits << next->prefix_length | next->prefix,
                     first->length + next->prefix_length});
    }
}

void pair_table_build(PairTable *table, HuffmanSpec spec)
{
    if (!change_code(&table->code, spec, CODE_AC, MAX_AC_SIZE))
        return;
    Entry entries[2 * MAX_SYMBOLS];
    int count = list_entries(&table->code, LONG_LOOK, entries);
    fill_singles(table->steps, LONG_LOOK, entries, count);
    for (const Entry *first = entries; first < entries + count; first++) {
        if (first->step.advance == END_OF_BLOCK || first->step.length >= LONG_LOOK)
            continue;
        int free_bits = first->step.length - first->prefix_length;
        for (unsigned low = 0; low < 1u << free_bits; low++)
            fill_pairs(table->steps, &first->step, first->prefix << free_bits | low, entries,
                       count);
    }
    copy_lengths(table->steps, LONG_LOOK, table->lengths);
}

int huffman_long_step(const HuffmanCode *code, uint64_t bits, Step *step)
{
    uint16_t top = (uint16_t)(bits >> (WORD_BITS - MAX_CODE_BITS));
    uint16_t shorter = 0;
    for (int i = 0; i < MAX_CODE_BITS; i++)
        shorter += top >= code->limits[i];
    if (shorter == MAX_CODE_BITS)
        return -1;
    int word = top >> (MAX_CODE_BITS - 1 - shorter);
    Symbol symbol = meaning_of(code->kind, code->spec[code->offsets[shorter] + word]);
    bool is_negative = has_sign(symbol) && bits << (shorter + 1) >> (WORD_BITS - 1) == 0;
    /* The word's last bit is left, since a step cannot be empty. */
    *step = make_step(symbol, word & 1, 1, is_negative);
    return is_allowed(code, symbol) ? shorter : -1;
}
