#include "codec/jpeg/encoder/tokens.h"

#include <stdlib.h>

static TokenChunk *add_chunk(TokenList *list, TokenPool *pool)
{
    TokenChunk *chunk = pool->spare ? pool->spare : malloc(sizeof *chunk);
    if (!chunk)
        return NULL;
    if (pool->spare)
        pool->spare = chunk->next;
    chunk->next = NULL;
    chunk->count = 0;
    *(list->last ? &list->last->next : &list->first) = chunk;
    list->last = chunk;
    return chunk;
}

TokenRoom tokens_open(TokenList *list, TokenPool *pool, Error *err)
{
    enum { LIMIT = CHUNK_TOKENS - MAX_BLOCK_TOKENS };
    TokenChunk *chunk = list->last;
    if (!chunk || chunk->count > LIMIT)
        chunk = add_chunk(list, pool);
    if (!chunk) {
        error_out_of_memory(err);
        return (TokenRoom){0};
    }
    return (TokenRoom){chunk->tokens + chunk->count, chunk->tokens + LIMIT};
}

/* As index_extra_length for a sequential scan, without a branch. */
static int sequential_size(int index)
{
    return index_low(index >> (index_low(index) == INDEX_DC) * 4);
}

bool tokens_append_symbols(TokenList *list, TokenPool *pool, const SymbolList *symbols, Error *err)
{
    for (int i = 0; i < symbols->count;) {
        TokenRoom room = tokens_open(list, pool, err);
        if (!room.next)
            return false;
        int end = min_int(symbols->count, i + (int)(room.limit - room.next + MAX_BLOCK_TOKENS) / 2);
        for (; i < end; i++) {
            int index = symbols->indexes[i];
            room.next = put_token(room.next, index, symbols->extras[i], sequential_size(index));
        }
        tokens_commit(list, room.next);
    }
    return true;
}

void tokens_recycle(TokenList *list, TokenPool *pool)
{
    if (!list->last)
        return;
    list->last->next = pool->spare;
    pool->spare = list->first;
    *list = (TokenList){0};
}

void token_pool_free(TokenPool *pool)
{
    while (pool->spare) {
        TokenChunk *next = pool->spare->next;
        free(pool->spare);
        pool->spare = next;
    }
}
