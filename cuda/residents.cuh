/* Tables that stay on the card from one batch to the next, so that a lane copies and uploads each
 * only once. They fill their memory from its end. When it is full, all of them are forgotten. */
#pragma once

#include "core/base.h"

struct Resident {
    uint64_t serial; /* 0 in a free slot */
    size_t depth;    /* from its start to the end of the memory */
};

constexpr size_t RESIDENT_SLOTS = 4096;

/* All zeros is the start. */
struct Residents {
    uint8_t *memory; /* on the card */
    size_t size, used;
    size_t awaited; /* the lowest of the used bytes, which have yet to be uploaded */
    size_t count;
    bool is_full;
    Resident slots[RESIDENT_SLOTS];
};

/* Starts a recording. Memory that is given twice in a row has kept its contents. */
void residents_begin(Residents *residents, uint8_t *memory, size_t size);

/* The table's place on the card, or NULL if there is no room for it. A new one is the first of the
 * awaited bytes. */
uint8_t *residents_place(Residents *residents, uint64_t serial, size_t size, bool *is_new);

static inline uint8_t *residents_first_awaited(const Residents *residents)
{
    return residents->memory + (residents->size - residents->used);
}
