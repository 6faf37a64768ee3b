#include "codec/png/prefix_code.h"

enum { SYMBOL_BITS = 9, NODE_COUNT = 2 * SYMBOL_COUNT - 1 };

/* A count and its symbol in one number, which sorts by both. */
typedef uint32_t Leaf;

/* Most counts are 0 and so in order already, which suits an insertion sort. */
static void sort_leaves(const uint32_t counts[SYMBOL_COUNT], Leaf leaves[SYMBOL_COUNT])
{
    int sorted = 0;
    for (Leaf symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (!counts[symbol])
            leaves[sorted++] = symbol;
    for (Leaf symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        if (!counts[symbol])
            continue;
        Leaf leaf = counts[symbol] << SYMBOL_BITS | symbol;
        int at = sorted++;
        for (; at > 0 && leaves[at - 1] > leaf; at--)
            leaves[at] = leaves[at - 1];
        leaves[at] = leaf;
    }
}

/* Huffman's tree, with no leaf lighter than `least`. The leaves are its first nodes. Branches are
 * made in order of weight, so the lightest node is always the next leaf or the next branch. */
static void find_depths(const Leaf leaves[SYMBOL_COUNT], int least, uint8_t depths[NODE_COUNT])
{
    int weights[NODE_COUNT], parents[NODE_COUNT];
    for (int i = 0; i < SYMBOL_COUNT; i++)
        weights[i] = max_int((int)(leaves[i] >> SYMBOL_BITS), least);
    int leaf = 0, branch = SYMBOL_COUNT;
    for (int node = SYMBOL_COUNT; node < NODE_COUNT; node++) {
        weights[node] = 0;
        for (int side = 0; side < 2; side++) {
            bool takes_leaf =
                leaf < SYMBOL_COUNT && (branch == node || weights[leaf] <= weights[branch]);
            int child = takes_leaf ? leaf++ : branch++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    }
    depths[NODE_COUNT - 1] = 0;
    for (int node = NODE_COUNT - 2; node >= 0; node--)
        depths[node] = depths[parents[node]] + 1;
}

/* Raising the rarest symbols' weight flattens the tree until its deepest leaf, the first, fits. */
static void find_lengths(const uint32_t counts[SYMBOL_COUNT], uint8_t lengths[SYMBOL_COUNT])
{
    Leaf leaves[SYMBOL_COUNT];
    uint8_t depths[NODE_COUNT];
    sort_leaves(counts, leaves);
    int least = 1;
    do {
        find_depths(leaves, least, depths);
        least += least / 2 + 1;
    } while (depths[0] > MAX_CODE_LENGTH);
    for (int i = 0; i < SYMBOL_COUNT; i++)
        lengths[leaves[i] & ((1U << SYMBOL_BITS) - 1)] = depths[i];
}

uint32_t reverse_bits(uint32_t bits, int count)
{
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
    return (uint32_t)__builtin_bswap16((uint16_t)bits) >> (16 - count);
}

void prefix_code_build(const uint32_t counts[SYMBOL_COUNT], PrefixCode *code)
{
    find_lengths(counts, code->lengths);
    uint32_t of_length[MAX_CODE_LENGTH + 1] = {0}, next[MAX_CODE_LENGTH + 1] = {0};
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        of_length[code->lengths[symbol]]++;
    for (int length = 1; length <= MAX_CODE_LENGTH; length++)
        next[length] = (next[length - 1] + of_length[length - 1]) << 1;
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        int length = code->lengths[symbol];
        code->bits[symbol] = reverse_bits(next[length]++, length);
    }
}
