#include "codec/jpeg/encoder/tokens.h"

#include <stdlib.h>

static TokenChunk *take_chunk(TokenPool *pool)
{
    if (!pool->current || pool->chunks_taken % SLAB_CHUNKS == 0) {
        TokenSlab **spare = pool->current ? &pool->current->next : &pool->first;
        if (!*spare) {
            if (!(*spare = malloc(sizeof **spare)))
                return NULL;
            (*spare)->next = NULL;
        }
        pool->current = *spare;
    }
    return &pool->current->chunks[pool->chunks_taken++ % SLAB_CHUNKS];
}

static TokenChunk *add_chunk(TokenList *list, TokenPool *pool)
{
    TokenChunk *chunk = take_chunk(pool);
    if (!chunk)
        return NULL;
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

void token_pool_rewind(TokenPool *pool)
{
    pool->current = NULL;
    pool->chunks_taken = 0;
}

void token_pool_free(TokenPool *pool)
{
    while (pool->first) {
        TokenSlab *next = pool->first->next;
        free(pool->first);
        pool->first = next;
    }
    token_pool_rewind(pool);
}
