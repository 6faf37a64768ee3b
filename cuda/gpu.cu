/* Opens the cards, and shares their memory and the pinned memory out among lanes. */
#include <stdlib.h>

#include "check.cuh"
#include "driver.cuh"
#include "lane.cuh"
#include "send.cuh"

struct Gpu {
    Ledgers ledgers;
    Pinned pinned; /* every lane's standing buffers, pinned in one go */
    Lane *lanes;
    int lane_count;
};

namespace {

constexpr size_t MEGABYTE = size_t{1} << 20;

/* Smaller batches pay for more launches, and larger ones for more pinning. */
constexpr LaneSizes FULL_LANE = {12 * MEGABYTE, 4 * MEGABYTE, 8 * MEGABYTE, 512 * MEGABYTE};
/* Short of host memory, the pinned buffers are halved down to this fraction. */
constexpr size_t MAX_SHRINKING = 16;
/* Short of device memory, fewer lanes that each hold a 12-megapixel picture beat many that don't.
 */
constexpr size_t SMALLEST_SHARED_ARENA = 192 * MEGABYTE;

/* What one entry of the list of cards can carry. */
struct Share {
    int lanes;
    size_t arena;
};

size_t pinned_bytes(const LaneSizes &sizes)
{
    return sizes.inbox + sizes.staging + sizes.outbox;
}

LaneSizes fit_pinned_limit(size_t limit, int *lane_count)
{
    LaneSizes sizes = FULL_LANE;
    while (pinned_bytes(sizes) * *lane_count > limit &&
           sizes.inbox > FULL_LANE.inbox / MAX_SHRINKING)
        sizes = {sizes.inbox / 2, sizes.staging / 2, sizes.outbox / 2, sizes.arena};
    *lane_count = static_cast<int>(min_size(*lane_count, max_size(limit / pinned_bytes(sizes), 1)));
    return sizes;
}

bool has_code_for(int ordinal, Error *err)
{
    cudaError_t status = send_load_kernel();
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
        return error_set(err, ERR_DEVICE,
                         "this imgkiln has no code for GPU %d; build it with CUDA_ARCH set to the "
                         "compute capability that --list-devices shows",
                         ordinal);
    return cuda_ok(status, "loading a kernel", err);
}

bool measure_card(const GpuParams *params, int ordinal, int wished_lanes, Share *share, Error *err)
{
    size_t free_bytes = 0, total_bytes = 0, namings = 0;
    if (!cuda_ok(cudaSetDevice(ordinal), "opening the card", err) ||
        !cuda_ok(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "setting up the card", err) ||
        !has_code_for(ordinal, err) ||
        !cuda_ok(cudaMemGetInfo(&free_bytes, &total_bytes), "measuring the card's memory", err))
        return false;
    for (int i = 0; i < params->ordinal_count; i++)
        namings += params->ordinals[i] == ordinal;
    /* The rest is for kernels' code, for outsize pictures and for the card's other users. */
    size_t usable = free_bytes / 4 * 3 / max_size(namings, 1);
    size_t lanes = max_size(min_size(wished_lanes, usable / SMALLEST_SHARED_ARENA), 1);
    *share = {static_cast<int>(lanes), min_size(usable / lanes, FULL_LANE.arena)};
    return true;
}

bool measure_cards(const GpuParams *params, int lane_count, Share *shares, Error *err)
{
    int cards = 0;
    if (!driver_count_cards(&cards, err))
        return false;
    for (int i = 0; i < params->ordinal_count; i++) {
        int ordinal = params->ordinals[i];
        if (ordinal >= cards)
            return error_set(err, ERR_DEVICE,
                             "there is no GPU %d; --list-devices shows the %d found", ordinal,
                             cards);
        if (!measure_card(params, ordinal, ceil_div(lane_count, params->ordinal_count), &shares[i],
                          err))
            return false;
    }
    return true;
}

void *touch_pages(void *pinned)
{
    pinned_touch(static_cast<const Pinned *>(pinned));
    return nullptr;
}

/* The pinned pages come in while the driver starts. */
bool start_driver(Gpu *gpu, const GpuParams *params, int lane_count, Share *shares, Error *err)
{
    pthread_t toucher;
    bool is_touching = pthread_create(&toucher, nullptr, touch_pages, &gpu->pinned) == 0;
    bool started = measure_cards(params, lane_count, shares, err);
    if (is_touching)
        pthread_join(toucher, nullptr);
    return started && pinned_register(&gpu->pinned, &gpu->ledgers.pinned, err);
}

/* A lane that finds no memory is left out, as long as another is there. */
bool open_lanes(Gpu *gpu, const GpuParams *params, int lane_count, LaneSizes sizes,
                const Share *shares, Error *err)
{
    for (int i = 0; i < lane_count; i++) {
        int entry = i % params->ordinal_count;
        if (i / params->ordinal_count >= shares[entry].lanes)
            continue;
        uint8_t *pinned = gpu->pinned.host + gpu->lane_count * pinned_bytes(sizes);
        sizes.arena = shares[entry].arena;
        Lane *lane = &gpu->lanes[gpu->lane_count];
        if (lane_open(lane, params->ordinals[entry], &gpu->ledgers, pinned, sizes, params->timed,
                      err)) {
            gpu->lane_count++;
            continue;
        }
        lane_close(lane);
        if (err->kind != ERR_MEMORY)
            return false;
    }
    return gpu->lane_count > 0;
}

bool set_up(Gpu *gpu, const GpuParams *params, Error *err)
{
    int lane_count = params->lane_count;
    LaneSizes sizes = fit_pinned_limit(params->pinned_limit, &lane_count);
    gpu->lanes = static_cast<Lane *>(calloc(lane_count, sizeof(Lane)));
    if (!gpu->lanes || !pinned_map(&gpu->pinned, lane_count * pinned_bytes(sizes)))
        return error_out_of_memory(err);
    Share shares[MAX_GPUS];
    return start_driver(gpu, params, lane_count, shares, err) &&
           open_lanes(gpu, params, lane_count, sizes, shares, err);
}

} // namespace

Gpu *gpu_open(const GpuParams *params, Error *err)
{
    auto *gpu = static_cast<Gpu *>(calloc(1, sizeof(Gpu)));
    if (gpu) {
        gpu->ledgers = {{PTHREAD_MUTEX_INITIALIZER, 0, {}}, {PTHREAD_MUTEX_INITIALIZER, 0, {}}};
        if (set_up(gpu, params, err))
            return gpu;
    } else {
        error_out_of_memory(err);
    }
    gpu_close(gpu);
    err->kind = ERR_DEVICE;
    return nullptr;
}

int gpu_lane_count(const Gpu *gpu)
{
    return gpu->lane_count;
}

Lane *gpu_lane(Gpu *gpu, int index)
{
    return &gpu->lanes[index];
}

GpuStats gpu_stats(const Gpu *gpu)
{
    GpuStats stats = {gpu->ledgers.pinned.stats, gpu->ledgers.device.stats, 0, 0, {}};
    for (int i = 0; i < gpu->lane_count; i++) {
        const Lane *lane = &gpu->lanes[i];
        stats.batches += lane->batches;
        stats.late_allocations += lane->late_allocations;
        stats.pinned.reuses += lane->pinned_reuses;
        stats.device.reuses += lane->arena_reuses;
        timings_add(&stats.timings, &lane->timings);
    }
    return stats;
}

void gpu_close(Gpu *gpu)
{
    if (!gpu)
        return;
    for (int i = 0; i < gpu->lane_count; i++)
        lane_close(&gpu->lanes[i]);
    pinned_free(&gpu->pinned, &gpu->ledgers.pinned);
    free(gpu->lanes);
    free(gpu);
}
