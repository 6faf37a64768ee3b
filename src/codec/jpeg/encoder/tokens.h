/* The symbols of a scan whose Huffman tables are still to be made, in 16 bits each. For a
 * photograph they take a fraction of the memory that its coefficients would, and they can be
 * counted and written without a single decision. */
#pragma once

#include "codec/jpeg/encoder/symbols.h"
#include "core/error.h"

/* An index, above TOKEN_BITS extra bits. If the index says that there are more, the token has the
 * highest, and a raw token follows with the last TOKEN_BITS. */
typedef uint16_t Token;

enum { TOKEN_BITS = 7, TOKEN_MASK = (1 << TOKEN_BITS) - 1 };
enum { CHUNK_TOKENS = 3072, MAX_BLOCK_TOKENS = 2 * 64 + 4 };

typedef struct TokenChunk {
    struct TokenChunk *next;
    int count;
    Token tokens[CHUNK_TOKENS];
} TokenChunk;

/* Tokens never move, so one may be filled in later. All zeros is an empty list. */
typedef struct {
    TokenChunk *first, *last;
} TokenList;

/* Chunks come in slabs, large enough for the allocator to give them back to the system. */
enum { SLAB_CHUNKS = 43 };

typedef struct TokenSlab {
    struct TokenSlab *next;
    TokenChunk chunks[SLAB_CHUNKS];
} TokenSlab;

/* All zeros is an empty pool. */
typedef struct {
    TokenSlab *first, *current;
    size_t chunks_taken;
} TokenPool;

/* Where the next tokens go, and the last place at which a block's may start. */
typedef struct {
    Token *next, *limit;
} TokenRoom;

/* Room for one block at least, or NULLs. What is used must be committed before the next call. */
TokenRoom tokens_open(TokenList *list, TokenPool *pool, Error *err);
bool tokens_append_symbols(TokenList *list, TokenPool *pool, const SymbolList *symbols, Error *err);
/* Takes back all the chunks, for the next picture. */
void token_pool_rewind(TokenPool *pool);
void token_pool_free(TokenPool *pool);

static inline void tokens_commit(const TokenList *list, const Token *end)
{
    list->last->count = (int)(end - list->last->tokens);
}

ALWAYS_INLINE Token make_token(int index, unsigned extra)
{
    return (Token)((unsigned)index << TOKEN_BITS | extra);
}

ALWAYS_INLINE Token raw_token(int length, unsigned bits)
{
    return make_token(symbol_index(length, INDEX_RAW), bits);
}

/* Writes a symbol with `length` extra bits, and gives the end of its one or two tokens. */
ALWAYS_INLINE Token *put_token(Token *out, int index, unsigned extra, int length)
{
    if (__builtin_expect(length <= TOKEN_BITS, 1)) {
        *out = make_token(index, extra);
        return out + 1;
    }
    out[0] = make_token(index, extra >> TOKEN_BITS);
    out[1] = raw_token(TOKEN_BITS, extra & TOKEN_MASK);
    return out + 2;
}

/* How many extra bits a token with this index has itself. */
static inline int token_extra_length(int index)
{
    int length = index_extra_length(index);
    return length > TOKEN_BITS ? length - TOKEN_BITS : length;
}
