/* The emulated cards and their memory, as tests describe them:
 *   EMULATED_CARDS=KIND,...     a card for each word: idle, prohibited, foreign (the program has no
 *                               machine code for it), crowded (100 MiB are free) or full (1 MiB)
 *   EMULATED_CAPABILITY=N       their compute capability, without its dot
 *   EMULATED_DEVICE_MEMORY=N    each has N bytes
 *   EMULATED_RIVAL_MEMORY=N     another program takes N of them once the card has been measured */
#include <atomic>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "faults.h"

using namespace emulation;

namespace {

constexpr size_t PAGE = 4096;
constexpr int MAX_CARDS = 16;

struct CardState {
    std::atomic<size_t> allocated;
    std::atomic<bool> was_measured;
};

CardState cards[MAX_CARDS];
thread_local int current;

/* The page before each device allocation. */
struct Allocation {
    size_t size;
    CardState *card;
};

/* The list of kinds from this card's on. NULL: there is no such card. */
const char *kinds_from(int ordinal)
{
    const char *kinds = getenv("EMULATED_CARDS");
    if (!kinds)
        return ordinal == 0 ? "idle" : nullptr;
    for (; kinds && ordinal > 0; ordinal--) {
        const char *comma = strchr(kinds, ',');
        kinds = comma ? comma + 1 : nullptr;
    }
    return kinds;
}

bool card_is(int ordinal, const char *kind)
{
    const char *kinds = kinds_from(ordinal);
    return kinds && strncmp(kinds, kind, strlen(kind)) == 0;
}

size_t total_memory()
{
    return setting("EMULATED_DEVICE_MEMORY", size_t{16} << 30);
}

/* What other programs leave of the current card. */
size_t capacity()
{
    if (card_is(current, "full"))
        return size_t{1} << 20;
    if (card_is(current, "crowded"))
        return size_t{100} << 20;
    return total_memory() - (cards[current].was_measured ? setting("EMULATED_RIVAL_MEMORY", 0) : 0);
}

} // namespace

cudaError_t cudaGetDeviceCount(int *count)
{
    for (*count = 0; *count < MAX_CARDS && kinds_from(*count);)
        ++*count;
    return driver_is("none") || driver_is("old") ? cudaErrorInsufficientDriver : count_call();
}

int emulation::capability()
{
    static const auto number = static_cast<int>(setting("EMULATED_CAPABILITY", 90));
    return number;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal)
{
    *properties = {"Host emulation", capability() / 10, capability() % 10, total_memory()};
    return kinds_from(ordinal) ? count_call() : cudaErrorInvalidDevice;
}

cudaError_t cudaSetDevice(int ordinal)
{
    if (!kinds_from(ordinal))
        return cudaErrorInvalidDevice;
    if (card_is(ordinal, "prohibited"))
        return cudaErrorDevicesUnavailable;
    current = ordinal;
    return count_call();
}

cudaError_t cudaGetDevice(int *ordinal)
{
    *ordinal = current;
    return count_call();
}

cudaError_t cudaSetDeviceFlags(unsigned /*flags*/)
{
    return count_call();
}

cudaError_t cudaDeviceReset()
{
    return count_call();
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void * /*kernel*/)
{
    attributes->ptxVersion = capability();
    bool is_foreign = driver_is("foreign") || card_is(current, "foreign");
    return is_foreign ? cudaErrorNoKernelImageForDevice : count_call();
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *total_bytes = total_memory();
    *free_bytes = capacity() - min(capacity(), cards[current].allocated.load());
    cards[current].was_measured = true;
    return count_call();
}

cudaError_t cudaMalloc(void **memory, size_t size)
{
    if (cudaError_t status = count_call(true))
        return status;
    CardState *card = &cards[current];
    void *pages = MAP_FAILED;
    if (card->allocated.fetch_add(size) + size <= capacity())
        pages = mmap(nullptr, PAGE + size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        card->allocated -= size;
        return cudaErrorMemoryAllocation;
    }
    *static_cast<Allocation *>(pages) = {size, card};
    *memory = static_cast<uint8_t *>(pages) + PAGE;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    if (memory) {
        void *pages = static_cast<uint8_t *>(memory) - PAGE;
        Allocation allocation = *static_cast<Allocation *>(pages);
        ASAN_UNPOISON_MEMORY_REGION(memory, allocation.size);
        munmap(pages, PAGE + allocation.size);
        allocation.card->allocated -= allocation.size;
    }
    return count_call();
}
