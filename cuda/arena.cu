#include "arena.cuh"

#include "check.cuh"

namespace {

size_t current_share(const Arena *arena)
{
    return arena->cramped_batches ? arena->cramped_share : arena->share;
}

void cramp(Arena *arena, size_t share)
{
    arena->cramped_share = min_size(share, arena->share);
    arena->cramped_batches = PATIENCE;
}

/* This and `release` are called under the card's lock. */
bool allocate(Arena *arena, size_t size)
{
    void *memory = nullptr;
    if (cudaMalloc(&memory, size) != cudaSuccess) {
        cudaGetLastError();
        return false;
    }
    arena->memory = static_cast<uint8_t *>(memory);
    arena->size = size;
    arena->idle_batches = 0;
    arena->card->held += size;
    ledger_add(arena->ledger, size);
    return true;
}

void release(Arena *arena)
{
    if (!arena->memory)
        return;
    release_quietly(cudaFree(arena->memory));
    arena->card->held -= arena->size;
    ledger_remove(arena->ledger, arena->size);
    arena->memory = nullptr;
    arena->size = 0;
}

} // namespace

size_t arena_batch_limit(const Arena *arena)
{
    return max_size(arena->size, current_share(arena));
}

bool arena_grow(Arena *arena, size_t size, size_t foreseen)
{
    size_t share = current_share(arena);
    size_t wished = with_headroom(size);
    if (size <= share)
        wished = min_size(max_size(wished, foreseen), share);
    bool grew = false;

    /* Other programs take memory too, so the room is measured each time. */
    pthread_mutex_lock(&arena->card->lock);
    size_t room = card_room(arena->card, arena->size);
    if (size <= room) {
        release(arena);
        grew = (wished <= room && allocate(arena, wished)) || allocate(arena, size);
    }
    pthread_mutex_unlock(&arena->card->lock);

    if (!grew && size <= share)
        cramp(arena, min_size(room, size / 2));
    return grew;
}

void arena_give_way(Arena *arena)
{
    cramp(arena, arena->size / 2);
    arena_free(arena);
}

void arena_trim(Arena *arena, size_t needed)
{
    if (arena->cramped_batches)
        arena->cramped_batches--;
    if (arena->size > arena->share && has_outlived_need(&arena->idle_batches, needed, arena->share))
        arena_free(arena);
}

void arena_free(Arena *arena)
{
    pthread_mutex_lock(&arena->card->lock);
    release(arena);
    pthread_mutex_unlock(&arena->card->lock);
}
