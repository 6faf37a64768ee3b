/* The Huffman code that libjpeg-turbo makes for a scan's symbols: that of ITU-T T.81, annex K.2,
 * with ties broken its way. For C and CUDA alike. Fill in the counts, and then call:
 *
 *     optimal_sort    for each symbol that occurs, in any order or all at once
 *     optimal_merge   once
 *     optimal_word    for each symbol that occurs, in any order or all at once */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "core/base.h"

enum {
    OPTIMAL_SYMBOLS = 256,
    OPTIMAL_MAX_DEPTH = 32, /* libjpeg gives up on a deeper tree */
    /* libjpeg's rules hold for up to 10^9 symbols, and a pixel gives a table at most two. */
    MAX_OPTIMAL_PIXELS = 400 * 1000 * 1000,
};

typedef struct {
    uint32_t counts[OPTIMAL_SYMBOLS];
    /* The leaves in order and then the inner nodes, as optimal_node makes them. */
    uint64_t nodes[2 * OPTIMAL_SYMBOLS + 1];
    uint16_t links[2 * OPTIMAL_SYMBOLS + 1];   /* each node's parent, and later its depth */
    uint8_t depths[OPTIMAL_SYMBOLS + 1];       /* of each symbol that occurs */
    uint16_t of_length[OPTIMAL_MAX_DEPTH + 1]; /* how many codewords have each length */
} OptimalCode;

typedef struct {
    uint32_t bits, length;
    int rank; /* the symbol's place in the DHT segment */
} OptimalWord;

enum { NODE_SYMBOL_BITS = 9, NODE_SYMBOL_MASK = (1 << NODE_SYMBOL_BITS) - 1 };

/* The lesser node is merged first: the rarer one, or else that of the higher symbol. */
PORTABLE uint64_t optimal_node(uint32_t count, int symbol)
{
    return (uint64_t)count << NODE_SYMBOL_BITS | (uint64_t)(OPTIMAL_SYMBOLS - symbol);
}

/* The first leaf is kept for a symbol 256, which takes the all-ones word that JPEG forbids. */
PORTABLE void optimal_sort(OptimalCode *code, int symbol)
{
    uint32_t count = code->counts[symbol];
    int rank = 1;
    for (int other = 0; other < OPTIMAL_SYMBOLS; other++)
        rank += code->counts[other] != 0 && code->counts[other] < count + (other > symbol);
    code->nodes[rank] = optimal_node(count, symbol);
}

/* Inner nodes arise in order, so the least node is always the next leaf or the next of them. Each
 * has the symbol of its lesser child. */
PORTABLE void optimal_grow_tree(OptimalCode *code, int leaves)
{
    uint64_t *nodes = code->nodes;
    int leaf = 0, inner = leaves;
    for (int parent = leaves; parent < 2 * leaves - 1; parent++) {
        uint64_t children[2];
        for (int i = 0; i < 2; i++) {
            bool takes_leaf = leaf < leaves && (inner == parent || nodes[leaf] < nodes[inner]);
            int child = takes_leaf ? leaf++ : inner++;
            code->links[child] = (uint16_t)parent;
            children[i] = nodes[child];
        }
        nodes[parent] = children[0] + (children[1] & ~(uint64_t)NODE_SYMBOL_MASK);
    }
}

/* Figure K.3: two words that are too long give way to one shorter, and to half of a short one. */
PORTABLE void optimal_limit_lengths(uint16_t *of_length, int longest)
{
    for (; longest > MAX_CODE_BITS; longest--) {
        while (of_length[longest] > 0) {
            int split = longest - 2;
            while (of_length[split] == 0)
                split--;
            of_length[longest] -= 2;
            of_length[longest - 1]++;
            of_length[split + 1] += 2;
            of_length[split]--;
        }
    }
    of_length[longest]--; /* symbol 256 */
}

/* `symbols` says how many occur, and is at least 1. False if the tree is too deep. */
PORTABLE bool optimal_merge(OptimalCode *code, int symbols)
{
    int leaves = symbols + 1, root = 2 * leaves - 2;
    code->nodes[0] = optimal_node(1, OPTIMAL_SYMBOLS);
    optimal_grow_tree(code, leaves);
    code->links[root] = 0;
    for (int node = root - 1; node >= 0; node--)
        code->links[node] = code->links[code->links[node]] + 1;
    int deepest = code->links[0];
    if (deepest > OPTIMAL_MAX_DEPTH)
        return false;

    for (int length = 0; length <= OPTIMAL_MAX_DEPTH; length++)
        code->of_length[length] = 0;
    for (int leaf = 0; leaf < leaves; leaf++) {
        int symbol = OPTIMAL_SYMBOLS - (int)(code->nodes[leaf] & NODE_SYMBOL_MASK);
        code->depths[symbol] = (uint8_t)code->links[leaf];
        code->of_length[code->links[leaf]]++;
    }
    optimal_limit_lengths(code->of_length, deepest);
    return true;
}

/* Symbols take the words in the order of their depths, and then of their values. */
PORTABLE OptimalWord optimal_word(const OptimalCode *code, int symbol)
{
    OptimalWord word = {0, 1, 0};
    int depth = code->depths[symbol];
    for (int other = 0; other < OPTIMAL_SYMBOLS; other++)
        word.rank += code->counts[other] != 0 && code->depths[other] < depth + (other < symbol);
    uint32_t left = (uint32_t)word.rank;
    for (; left >= code->of_length[word.length]; word.length++) {
        left -= code->of_length[word.length];
        word.bits = (word.bits + code->of_length[word.length]) * 2;
    }
    word.bits += left;
    return word;
}
