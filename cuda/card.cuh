/* Opens a card, and finds how much of its memory the lanes may take. */
#pragma once

#include <pthread.h>

#include "ops/gpu.h"

constexpr size_t MEGABYTE = size_t{1} << 20;

/* Short of device memory, a few lanes that each hold a 12-megapixel picture beat many that don't.
 */
constexpr size_t ROOM_FOR_A_LANE = 192 * MEGABYTE;

struct Card {
    int ordinal;
    int architecture; /* of the code that it runs */
    size_t limit;     /* the most that its lanes may hold together */
    size_t usable;    /* the part of that which they share for ordinary batches */
    size_t reserve;   /* what they leave free, since kernels take memory when first launched */

    pthread_mutex_t lock; /* held while a lane takes memory or gives it back */
    size_t held;
};

/* Both make the card this thread's current one. `limit` is SIZE_MAX if the user set none. */
bool card_open(Card *card, int ordinal, size_t limit, Error *err);
/* Opens the first of `count` cards that has room for a lane, or else the first that works at all.
 */
bool card_open_any(Card *card, int count, size_t limit, Error *err);

/* How large a block can take the place of one of `replaced` bytes. Call it under the lock. */
size_t card_room(const Card *card, size_t replaced);
