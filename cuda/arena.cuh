/* A lane's device memory: one block, which starts empty and grows to what the batches need. Freeing
 * a block waits for every lane's kernels, so each growth leaves room to spare. */
#pragma once

#include "card.cuh"
#include "memory.cuh"

struct Arena {
    Card *card;
    Ledger *ledger;
    uint8_t *memory;
    size_t size;

    /* The lane's share of the card. Only a picture that needs more by itself makes the block
     * outsize, and then not for long. */
    size_t share;
    int idle_batches; /* since a picture last needed more than the share */

    /* After the card has run short, batches keep within this smaller share for a while. */
    size_t cramped_share;
    int cramped_batches;
};

/* The most that a batch of several pictures may need. */
size_t arena_batch_limit(const Arena *arena);

/* Makes it at least `size` bytes, or what later batches are `foreseen` to need, and loses its
 * contents. False: the card or the user's limit has no room, and it is as large as before, or
 * empty. */
bool arena_grow(Arena *arena, size_t size, size_t foreseen);
/* Frees it for something else that needs the card's memory, and keeps the next batches smaller. */
void arena_give_way(Arena *arena);
/* After each batch, with the most that one picture needed. It may leave the arena empty. */
void arena_trim(Arena *arena, size_t needed);
void arena_free(Arena *arena);
