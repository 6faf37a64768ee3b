/* From coefficients to symbols. A loop over one block's coefficients would end at a point that the
 * processor cannot foresee, and that costs as much as the loop. So the coefficients that get a
 * symbol are first packed into one list for many blocks, and then described 16 at a time. */
#include "codec/jpeg/encoder/kernels.h"

#ifdef __x86_64__
#include <string.h>

#include "codec/jpeg/encoder/avx2.h"

/* A place is a coefficient's zigzag index, with these flags. */
enum { PLACE_MASK = 63, PLACE_CHROMA = 64, PLACE_DC = 128 };

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* For each choice among eight coefficients: the shuffle that packs them, and their places. */
static _Alignas(16) uint16_t packing_shuffles[256][8];
static uint64_t packed_places[256];

void avx2_prepare_symbols(void)
{
    for (int choice = 0; choice < 256; choice++) {
        for (int at = 0, count = 0; at < 8; at++) {
            if (choice >> at & 1) {
                packed_places[choice] |= (uint64_t)at << 8 * count;
                packing_shuffles[choice][count++] = (uint16_t)(at * 0x202 + 0x100);
            }
        }
    }
}

/* Chooses every 16th zero of a run that a coefficient ends. Described like any other coefficient,
 * that gives the symbol for 16 zeros. */
WITH_BMI2 ALWAYS_INLINE uint64_t choose_long_runs(uint64_t chosen)
{
    uint64_t starts = ~chosen;
    UNROLLED
    for (int length = 1; length <= 8; length *= 2)
        starts &= starts >> length;
    starts &= UINT64_MAX >> __builtin_clzll(chosen);
    while (starts) {
        uint64_t last = (starts & -starts) << LONGEST_ZERO_RUN;
        chosen |= last;
        starts &= -(last << 1);
    }
    return chosen;
}

/* Appends those of the coefficients `from` to `to` - 1 that are chosen, and gives the new count. */
WITH_AVX2_AND_BMI2 ALWAYS_INLINE size_t pack_range(const QuantisedBlock *block, uint64_t chosen,
                                                   int from, int to, uint16_t *values,
                                                   uint8_t *places, size_t count)
{
    uint64_t flags = block->is_chroma * (PLACE_CHROMA * EACH_BYTE);
    UNROLLED
    for (int k = from; k < to; k += 8) {
        uint64_t choice = chosen >> k & 0xff;
        __m128i packed = _mm_shuffle_epi8(_mm_load_si128((const void *)(block->values + k)),
                                          _mm_load_si128((const void *)packing_shuffles[choice]));
        uint64_t eight_places = packed_places[choice] + flags + (uint64_t)k * EACH_BYTE;
        _mm_storeu_si128((void *)(values + count), packed);
        memcpy(places + count, &eight_places, sizeof eight_places);
        count += (size_t)__builtin_popcountll(choice);
    }
    return count;
}

/* The block's end is a zero at place 0, which thus has no zeros before it. */
WITH_AVX2_AND_BMI2 ALWAYS_INLINE size_t pack_block(const QuantisedBlock *block, uint16_t *values,
                                                   uint8_t *places, size_t first)
{
    uint64_t chosen = choose_long_runs(block->nonzero | 1);
    uint8_t flags = block->is_chroma * PLACE_CHROMA;
    size_t count = pack_range(block, chosen, 0, 32, values, places, first);
    if (chosen >> 32)
        count = pack_range(block, chosen, 32, BLOCK_SIZE, values, places, count);
    values[first] = (uint16_t)block->dc_step;
    places[first] = flags | PLACE_DC;
    values[count] = 0;
    places[count] = flags;
    return count + (~chosen >> 63);
}

/* All ones up to the highest bit of each word. */
AVX2_INLINE __m256i fill_below(__m256i words)
{
    UNROLLED
    for (int shift = 1; shift <= 8; shift *= 2)
        words = _mm256_or_si256(words, _mm256_srli_epi16(words, shift));
    return words;
}

/* How many bits of each word are set. */
AVX2_INLINE __m256i count_ones(__m256i filled)
{
    __m256i counts =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    __m256i nibble = _mm256_set1_epi8(15);
    __m256i low = _mm256_shuffle_epi8(counts, _mm256_and_si256(filled, nibble));
    __m256i high =
        _mm256_shuffle_epi8(counts, _mm256_and_si256(_mm256_srli_epi16(filled, 4), nibble));
    return _mm256_maddubs_epi16(_mm256_add_epi8(low, high), _mm256_set1_epi8(1));
}

AVX2_INLINE __m256i keep_bits(__m256i words, int16_t mask)
{
    return _mm256_and_si256(words, _mm256_set1_epi16(mask));
}

AVX2_INLINE __m256i load_places(const uint8_t *places)
{
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)places));
}

/* Turns 16 values into their extra bits, and gives their indexes. */
AVX2_INLINE __m256i describe_values(uint16_t *values, const uint8_t *places)
{
    __m256i value = load_vector(values), magnitude = _mm256_abs_epi16(value);
    __m256i filled = fill_below(magnitude), size = count_ones(filled);
    __m256i inverted = _mm256_and_si256(filled, _mm256_srai_epi16(value, 15));
    store_vector(values, _mm256_xor_si256(magnitude, inverted));

    __m256i place = load_places(places), before = keep_bits(load_places(places - 1), PLACE_MASK);
    __m256i zeros = _mm256_subs_epu16(keep_bits(place, PLACE_MASK),
                                      _mm256_add_epi16(before, _mm256_set1_epi16(1)));
    __m256i is_dc = _mm256_cmpgt_epi16(place, _mm256_set1_epi16(PLACE_DC - 1));
    __m256i high = _mm256_or_si256(zeros, _mm256_and_si256(size, is_dc));
    __m256i low = _mm256_or_si256(size, keep_bits(is_dc, INDEX_DC));
    __m256i chroma = _mm256_slli_epi16(keep_bits(place, PLACE_CHROMA), 2);
    return _mm256_or_si256(_mm256_or_si256(_mm256_slli_epi16(high, 4), low), chroma);
}

WITH_AVX2_AND_BMI2 void avx2_list_symbols(const QuantisedBlock *blocks, int count, SymbolList *list)
{
    uint8_t room[1 + LIST_ROOM], *places = room + 1;
    room[0] = 0;
    size_t symbols = 0;
    for (int i = 0; i < count; i++)
        symbols = pack_block(&blocks[i], list->extras, places, symbols);
    for (size_t i = 0; i < symbols; i += 16)
        store_vector(list->indexes + i, describe_values(list->extras + i, places + i));
    list->count = (int)symbols;
}

/* A byte for each of 32 values, backwards. It has the sign, the magnitude's two low bits, and above
 * them whether there are more. */
AVX2_INLINE __m256i summarise(const int16_t *values)
{
    __m256i parts[2] = {load_halves(values + 16, values), load_halves(values + 24, values + 8)};
    __m256i signs =
        _mm256_and_si256(_mm256_packs_epi16(parts[0], parts[1]), _mm256_set1_epi8(-128));
    UNROLLED
    for (int i = 0; i < 2; i++) {
        __m256i magnitude = _mm256_abs_epi16(parts[i]);
        parts[i] = _mm256_min_epi16(magnitude,
                                    _mm256_or_si256(keep_bits(magnitude, 3), _mm256_set1_epi16(4)));
    }
    return SHUFFLE_HALVES(_mm256_or_si256(_mm256_packs_epi16(parts[0], parts[1]), signs), 15, 14,
                          13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

/* One bit of each summary, without the DC coefficient's. */
AVX2_INLINE uint64_t bit_plane(__m256i early, __m256i late, int bit)
{
    return top_bits(_mm256_slli_epi16(late, 7 - bit), _mm256_slli_epi16(early, 7 - bit)) << 1;
}

WITH_AVX2_AND_BMI2 void avx2_find_masks(const BlockRow *row, BlockMasks *masks)
{
    for (int i = 0; i < row->count; i++, masks++) {
        const int16_t *values = block_in_row(row, i)->values;
        __m256i early = summarise(values), late = summarise(values + 32);
        uint64_t reach = bit_plane(early, late, MAX_REFINEMENTS);
        masks->negative = bit_plane(early, late, 7);
        masks->reaches[MAX_REFINEMENTS] = reach;
        UNROLLED
        for (int bit = MAX_REFINEMENTS - 1; bit >= 0; bit--) {
            uint64_t plane = bit_plane(early, late, bit);
            masks->corrections[bit] = _pext_u64(plane, reach)
                                      << (-__builtin_popcountll(reach) & 63);
            reach |= plane;
            masks->reaches[bit] = reach;
        }
    }
}
#endif
