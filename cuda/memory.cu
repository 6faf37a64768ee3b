#include "memory.cuh"

#include <sys/mman.h>

#include "check.cuh"

namespace {

constexpr size_t PAGE = 4096, HUGE_PAGE = size_t{2} << 20;

/* A buffer of more than this many times its standing size is freed right after its batch. */
constexpr size_t MAX_KEPT_GROWTH = 8;

} // namespace

void ledger_add(Ledger *ledger, size_t size)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->held += size;
    ledger->stats.allocations++;
    ledger->stats.peak_bytes = max_size(ledger->stats.peak_bytes, ledger->held);
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_remove(Ledger *ledger, size_t size)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->held -= size;
    pthread_mutex_unlock(&ledger->lock);
}

size_t with_headroom(size_t size)
{
    return size_add(size, size / 2);
}

bool has_outlived_need(int *idle_batches, size_t needed, size_t usual_size)
{
    *idle_batches = needed > usual_size ? 0 : *idle_batches + 1;
    return *idle_batches >= PATIENCE;
}

bool pinned_map(Pinned *pinned, size_t size)
{
    if (size > SIZE_MAX / 2)
        return false;
    size = round_up(size, PAGE);
    void *pages =
        mmap(nullptr, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    auto address = reinterpret_cast<uintptr_t>(pages);
    size_t skipped = round_up(address, HUGE_PAGE) - address;
    *pinned = {static_cast<uint8_t *>(pages) + skipped, nullptr, size};
    if (skipped)
        munmap(pages, skipped);
    munmap(pinned->host + size, HUGE_PAGE - skipped);
    madvise(pinned->host, size, MADV_HUGEPAGE); /* small pages work too */
    return true;
}

void pinned_cut(Pinned *pinned, size_t size)
{
    size = round_up(size, PAGE);
    if (size < pinned->size && munmap(pinned->host + size, pinned->size - size) == 0)
        pinned->size = size;
}

void pinned_touch(const Pinned *pinned)
{
    for (size_t at = 0; at < pinned->size; at += PAGE)
        pinned->host[at] = 0;
}

bool pinned_register(Pinned *pinned, Ledger *ledger, Error *err)
{
    unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped;
    if (!cuda_ok(cudaHostRegister(pinned->host, pinned->size, flags), "pinning memory", err))
        return false;
    void *device = nullptr;
    if (!cuda_ok(cudaHostGetDevicePointer(&device, pinned->host, 0), "mapping pinned memory",
                 err)) {
        release_quietly(cudaHostUnregister(pinned->host));
        return false;
    }
    pinned->device = static_cast<uint8_t *>(device);
    ledger_add(ledger, pinned->size);
    return true;
}

void pinned_free(Pinned *pinned, Ledger *ledger)
{
    if (pinned->device) {
        release_quietly(cudaHostUnregister(pinned->host));
        ledger_remove(ledger, pinned->size);
    }
    if (pinned->host)
        munmap(pinned->host, pinned->size);
    *pinned = {};
}

bool pinned_grow(PinnedBuffer *buffer, size_t size, Ledger *ledger)
{
    pinned_free(&buffer->outsize, ledger);
    buffer->idle_batches = 0;
    bool is_kept = with_headroom(size) <= MAX_KEPT_GROWTH * buffer->standing.size;
    if (!pinned_map(&buffer->outsize, is_kept ? with_headroom(size) : size))
        return false;
    /* Left to the driver, the page faults would hold up the other lanes. */
    pinned_touch(&buffer->outsize);
    Error ignored;
    if (pinned_register(&buffer->outsize, ledger, &ignored))
        return true;
    pinned_free(&buffer->outsize, ledger);
    return false;
}

void pinned_trim(PinnedBuffer *buffer, size_t needed, Ledger *ledger)
{
    if (buffer->outsize.size > MAX_KEPT_GROWTH * buffer->standing.size ||
        (buffer->outsize.host &&
         has_outlived_need(&buffer->idle_batches, needed, buffer->standing.size)))
        pinned_free(&buffer->outsize, ledger);
}
