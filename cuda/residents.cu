#include "residents.cuh"

#include <string.h>

namespace {

constexpr size_t ALIGNMENT = 16;

/* The serial's slot, or the free one where it belongs. */
Resident *find_slot(Residents *residents, uint64_t serial)
{
    for (uint64_t slot = serial * 0x9e3779b97f4a7c15U >> 40;; slot++) {
        Resident *resident = &residents->slots[slot % RESIDENT_SLOTS];
        if (resident->serial == serial || resident->serial == 0)
            return resident;
    }
}

} // namespace

void residents_begin(Residents *residents, uint8_t *memory, size_t size)
{
    /* Bytes are still awaited if the last recording never ran. */
    if (memory == residents->memory && size == residents->size && !residents->awaited &&
        !residents->is_full)
        return;
    if (residents->count)
        memset(residents->slots, 0, sizeof residents->slots);
    residents->memory = memory;
    residents->size = size;
    residents->used = residents->awaited = residents->count = 0;
    residents->is_full = false;
}

uint8_t *residents_place(Residents *residents, uint64_t serial, size_t size, bool *is_new)
{
    Resident *resident = find_slot(residents, serial);
    *is_new = resident->serial == 0;
    if (*is_new) {
        size_t taken = round_up(size, ALIGNMENT);
        if (taken > residents->size - residents->used || residents->count == RESIDENT_SLOTS / 2) {
            residents->is_full |= taken <= residents->size;
            return nullptr;
        }
        residents->used += taken;
        residents->awaited += taken;
        residents->count++;
        *resident = {serial, residents->used};
    }
    return residents->memory + (residents->size - resident->depth);
}
