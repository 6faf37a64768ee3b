/* Huffman codes as deflate wants them: canonical, of limited length, and with the bits reversed.
 * Both back ends compile these lines, so they break ties alike. */
#pragma once

#include "codec/png/runs.h"

/* One less than deflate allows, so that four codes and a part of a byte fit in 64 bits. */
enum { MAX_CODE_LENGTH = 14 };

enum { SYMBOL_BITS = 9, MAX_NODES = 2 * SYMBOL_COUNT - 1 };

typedef struct {
    uint16_t bits[SYMBOL_COUNT];
    uint8_t lengths[SYMBOL_COUNT]; /* 0 for a symbol that has no code */
} PrefixCode;

/* A count below 2^22 and its symbol in one number, which sorts by both. */
typedef uint32_t Leaf;

/* Room to build a code in. The leaves, at least two and in rising order, are the first nodes. */
typedef struct {
    Leaf leaves[SYMBOL_COUNT];
    int leaf_count;
    uint32_t weights[MAX_NODES];
    uint16_t parents[MAX_NODES];
    uint8_t depths[MAX_NODES];
    uint16_t next_code[MAX_CODE_LENGTH + 2];
} HuffmanTree;

PORTABLE Leaf make_leaf(uint32_t count, int symbol)
{
    return count << SYMBOL_BITS | (Leaf)symbol;
}

/* Adds a leaf in its place, which is quickest for the heaviest. */
PORTABLE void tree_insert(HuffmanTree *tree, Leaf leaf)
{
    int at = tree->leaf_count++;
    for (; at > 0 && tree->leaves[at - 1] > leaf; at--)
        tree->leaves[at] = tree->leaves[at - 1];
    tree->leaves[at] = leaf;
}

/* Huffman's tree, with no leaf lighter than `least`. Branches are made in order of weight, so the
 * lightest node is always the next leaf or the next branch. Gives the root's weight. */
PORTABLE uint32_t tree_find_depths(HuffmanTree *tree, int least)
{
    int count = tree->leaf_count, root = 2 * count - 2, leaf = 0, branch = count;
    uint32_t *weights = tree->weights, weight = 0;
    for (int i = 0; i < count; i++)
        weights[i] = (uint32_t)max_int((int)(tree->leaves[i] >> SYMBOL_BITS), least);
    for (int node = count; node <= root; node++) {
        weight = 0;
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < count && (branch == node || weights[leaf] <= weights[branch]);
            int child = takes_leaf ? leaf++ : branch++;
            weight += weights[child];
            tree->parents[child] = (uint16_t)node;
        }
        weights[node] = weight;
    }
    for (int node = root; node >= 0; node--)
        tree->depths[node] = node == root ? 0 : tree->depths[tree->parents[node]] + 1;
    return weight;
}

/* Deflate packs bits from the lowest, but a code from its highest. */
PORTABLE uint16_t reverse_bits(uint32_t bits, int count)
{
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
    return (uint16_t)(((bits & 0xff) << 8 | bits >> 8) >> (16 - count));
}

/* Gives a code to each of the tree's leaves, and none to the other symbols below `symbol_count`. */
PORTABLE void prefix_code_build(HuffmanTree *tree, int symbol_count, int max_length,
                                PrefixCode *code)
{
    /* Raising the rarest symbols' weight flattens the tree until its deepest leaf, the first, fits.
     */
    int least = 1, total = (int)tree_find_depths(tree, least);
    while (tree->depths[0] > max_length) {
        least = max_int(least + least / 2 + 1, total >> max_length);
        tree_find_depths(tree, least);
    }

    uint16_t *next = tree->next_code;
    for (int length = 0; length <= max_length + 1; length++)
        next[length] = 0;
    for (int symbol = 0; symbol < symbol_count; symbol++)
        code->lengths[symbol] = 0;
    for (int i = 0; i < tree->leaf_count; i++) {
        code->lengths[tree->leaves[i] & ((1U << SYMBOL_BITS) - 1)] = tree->depths[i];
        next[tree->depths[i] + 1] += 2;
    }
    for (int length = 1; length <= max_length; length++)
        next[length] += 2 * next[length - 1];
    for (int symbol = 0; symbol < symbol_count; symbol++) {
        int length = code->lengths[symbol];
        code->bits[symbol] = length ? reverse_bits(next[length]++, length) : 0;
    }
}
