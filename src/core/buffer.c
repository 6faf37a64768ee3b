#include "core/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_uint_fast64_t allocations, reuses;
static atomic_size_t held_bytes, peak_bytes;

static void count_allocation(size_t capacity)
{
    atomic_fetch_add(&allocations, 1);
    size_t held = atomic_fetch_add(&held_bytes, capacity) + capacity;
    size_t peak = atomic_load(&peak_bytes);
    while (held > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, held)) {
    }
}

static bool reallocate(Buffer *buffer, size_t capacity, Error *err)
{
    if (capacity > SIZE_MAX / 2)
        return error_out_of_memory(err);
    capacity = round_up(capacity, BUFFER_ALIGNMENT);
    uint8_t *data = aligned_alloc(BUFFER_ALIGNMENT, capacity + BUFFER_ALIGNMENT);
    if (!data)
        return error_out_of_memory(err);
    size_t size = buffer->size;
    if (buffer->data)
        memcpy(data, buffer->data, size);
    buffer_free(buffer);
    *buffer = (Buffer){.data = data, .size = size, .capacity = capacity};
    count_allocation(capacity);
    return true;
}

bool buffer_reserve(Buffer *buffer, size_t capacity, Error *err)
{
    if (buffer->data && capacity <= buffer->capacity)
        return true;
    /* Growing by half at least keeps a run of appends linear. */
    return reallocate(buffer, max_size(capacity, buffer->capacity + buffer->capacity / 2), err);
}

bool buffer_reset(Buffer *buffer, size_t size, Error *err)
{
    if (buffer->data && size <= buffer->capacity) {
        atomic_fetch_add_explicit(&reuses, 1, memory_order_relaxed);
    } else {
        buffer_free(buffer);
        /* An eighth to spare lets the next, slightly larger file reuse it. */
        if (!reallocate(buffer, size_add(size, size / 8), err))
            return false;
    }
    buffer->size = size;
    return true;
}

bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *err)
{
    if (!buffer_reserve(buffer, size_add(buffer->size, size), err))
        return false;
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

void buffer_free(Buffer *buffer)
{
    if (buffer->data)
        atomic_fetch_sub(&held_bytes, buffer->capacity);
    free(buffer->data);
    *buffer = (Buffer){0};
}

void *allocate_zeroed(size_t size, Error *err)
{
    void *memory = calloc(1, size);
    if (!memory)
        error_out_of_memory(err);
    return memory;
}

MemoryStats buffer_stats(void)
{
    return (MemoryStats){.allocations = atomic_load(&allocations),
                         .reuses = atomic_load(&reuses),
                         .peak_bytes = atomic_load(&peak_bytes)};
}
