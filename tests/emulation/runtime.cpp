/* The CUDA runtime's calls on the host, with the faults that tests ask for:
 *   EMULATED_FAIL_CALL=N        the Nth call fails, and so does every later one
 *   EMULATED_FAIL_ALLOCATION=N  the Nth device or pinned allocation fails
 *   EMULATED_REFUSED_LOADS=N    the first N kernels to be loaded find no room on the card
 *   EMULATED_REFUSED_LAUNCHES=N the same, but found out at the launch
 *   EMULATED_PINNING_LIMIT=N    no more than N bytes are pinned in one call
 *   EMULATED_DRIVER=none|old    there is no driver, or one that is too old
 *   EMULATED_DRIVER=foreign     the program has no machine code for the card
 *   EMULATED_CALL_COUNT=FILE    FILE is kept holding "CALLS ALLOCATIONS"
 * The cards and their memory are in cards.cpp. */
#include <atomic>
#include <cuda_runtime.h>
#include <fcntl.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <unistd.h>

#include "core/clock.h"
#include "faults.h"

using namespace emulation;

struct EmulatedStream {};

struct EmulatedEvent {
    double time;
};

namespace {

pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
size_t calls, allocations;
std::atomic<size_t> loads, launches;

void publish_counts()
{
    const char *path = getenv("EMULATED_CALL_COUNT");
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (fd < 0)
        return;
    char line[64];
    int length = snprintf(line, sizeof line, "%zu %zu\n", calls, allocations);
    if (write(fd, line, length) != length)
        abort();
    close(fd);
}

template <class Object>
cudaError_t create(Object **object)
{
    if (cudaError_t status = count_call())
        return status;
    *object = static_cast<Object *>(calloc(1, sizeof(Object)));
    return *object ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t destroy(void *object)
{
    free(object);
    return count_call();
}

cudaResourceDesc *resource_of(cudaTextureObject_t texture)
{
    return reinterpret_cast<cudaResourceDesc *>(texture); // NOLINT(performance-no-int-to-ptr)
}

size_t texel_size(const cudaResourceDesc *resource)
{
    const cudaChannelFormatDesc &bits = resource->res.pitch2D.desc;
    return (bits.x + bits.y + bits.z + bits.w) / 8;
}

} // namespace

size_t emulation::setting(const char *name, size_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : fallback;
}

bool emulation::driver_is(const char *kind)
{
    const char *driver = getenv("EMULATED_DRIVER");
    return driver && strcmp(driver, kind) == 0;
}

cudaError_t emulation::count_call(bool allocates)
{
    pthread_mutex_lock(&count_lock);
    calls++;
    allocations += allocates;
    publish_counts();
    cudaError_t status = cudaSuccess;
    if (calls >= setting("EMULATED_FAIL_CALL", SIZE_MAX))
        status = cudaErrorLaunchFailure;
    else if (allocates && allocations == setting("EMULATED_FAIL_ALLOCATION", 0))
        status = cudaErrorMemoryAllocation;
    pthread_mutex_unlock(&count_lock);
    return status;
}

const char *cudaGetErrorString(cudaError_t status)
{
    switch (status) {
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorDevicesUnavailable:
        return "CUDA-capable device(s) is/are busy or unavailable";
    case cudaErrorLaunchFailure:
        return "unspecified launch failure";
    default:
        return "invalid argument";
    }
}

cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = driver_is("old") ? 10020 : CUDART_VERSION;
    if (driver_is("none"))
        *version = 0;
    return count_call();
}

cudaError_t cudaDeviceSynchronize()
{
    return count_call();
}

cudaError_t cudaFuncSetAttribute(const void * /*kernel*/, cudaFuncAttribute /*attribute*/,
                                 int /*value*/)
{
    return loads++ < setting("EMULATED_REFUSED_LOADS", 0) ? cudaErrorMemoryAllocation
                                                          : count_call();
}

cudaError_t cudaHostRegister(void * /*memory*/, size_t size, unsigned /*flags*/)
{
    if (size > setting("EMULATED_PINNING_LIMIT", SIZE_MAX))
        return cudaErrorMemoryAllocation;
    return count_call(true);
}

cudaError_t cudaHostUnregister(void * /*memory*/)
{
    return count_call();
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned /*flags*/)
{
    *device = host;
    return count_call();
}

cudaError_t cudaMemset(void *memory, int value, size_t size)
{
    if (cudaError_t status = count_call())
        return status;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    memset(memory, value, size);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind /*kind*/)
{
    if (cudaError_t status = count_call())
        return status;
    ASAN_UNPOISON_MEMORY_REGION(to, size);
    memcpy(to, from, size);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/)
{
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /*flags*/)
{
    return create(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return destroy(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t /*stream*/)
{
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/)
{
    return count_call();
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return create(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return destroy(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/)
{
    event->time = clock_now();
    return count_call();
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/)
{
    return count_call();
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    *milliseconds = static_cast<float>((end->time - start->time) * 1e3);
    return count_call();
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc * /*sampling*/, const void * /*view*/)
{
    const auto &pitched = resource->res.pitch2D;
    if (reinterpret_cast<uintptr_t>(pitched.devPtr) % 512 || pitched.pitchInBytes % 32)
        return cudaErrorInvalidValue;
    cudaResourceDesc *copy = nullptr;
    if (cudaError_t status = create(&copy))
        return status;
    *copy = *resource;
    *texture = reinterpret_cast<cudaTextureObject_t>(copy);
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
    return destroy(resource_of(texture));
}

const void *emulation::texel(cudaTextureObject_t texture, float x, float y, size_t size)
{
    const auto &pitched = resource_of(texture)->res.pitch2D;
    if (size != texel_size(resource_of(texture)))
        abort();
    size_t column = min(static_cast<size_t>(max(x, 0.0F)), pitched.width - 1);
    size_t row = min(static_cast<size_t>(max(y, 0.0F)), pitched.height - 1);
    return static_cast<uint8_t *>(pitched.devPtr) + row * pitched.pitchInBytes + column * size;
}

cudaError_t emulation::launch(dim3 grid, dim3 block, size_t shared_bytes, ThreadBody body,
                              const void *context)
{
    if (cudaError_t status = count_call())
        return status;
    if (launches++ < setting("EMULATED_REFUSED_LAUNCHES", 0))
        return cudaErrorMemoryAllocation;
    if (grid.x - 1 >= INT32_MAX || block.x - 1 >= 1024 || shared_bytes > size_t{48} * 1024)
        return cudaErrorInvalidConfiguration;
    run_grid(grid, block, shared_bytes, body, context);
    return cudaSuccess;
}

void emulation::hand_out(uint8_t *memory, size_t size, size_t gap)
{
    ASAN_UNPOISON_MEMORY_REGION(memory, size + gap);
    memset(memory, 0xa5, size);
    ASAN_POISON_MEMORY_REGION(memory + size, gap);
}
