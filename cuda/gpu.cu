/* Opens the cards, and shares their memory and the pinned memory out among lanes. */
#include <stdlib.h>

#include "check.cuh"
#include "driver.cuh"
#include "lane.cuh"

struct Gpu {
    Ledgers ledgers;
    Pinned pinned; /* every lane's standing buffers, pinned in one go */
    Card cards[MAX_GPUS];
    int card_count;
    Lane *lanes;
    int lane_count;
};

namespace {

/* Smaller batches pay for more launches, and larger ones for more pinning. For thumbnails of 12 MP
 * on an H100, inboxes of 6 to 24 MB are within 3% of this. Pinning 14 MB a lane in place of 24 is 4
 * to 5% faster there, but full-size results and small files need the room. */
constexpr LaneSizes FULL_LANE = {12 * MEGABYTE, 12 * MEGABYTE, 512 * MEGABYTE};
/* Short of memory, the pinned buffers are halved down to this fraction. */
constexpr size_t MAX_SHRINKING = 16;

/* What one entry of the list of cards can carry. */
struct Share {
    Card *card;
    int lanes;
    size_t arena; /* for each of them */
};

/* How many lanes there will be, where and how large. Each step of the start may cut it down. */
struct Layout {
    int lane_count;
    LaneSizes sizes;
    Share shares[MAX_GPUS];
};

size_t pinned_bytes(const LaneSizes &sizes)
{
    return sizes.inbox + sizes.outbox;
}

size_t total_pinned(const Layout *layout)
{
    return layout->lane_count * pinned_bytes(layout->sizes);
}

/* False: they are as small as they get. */
bool halve_pinned_buffers(LaneSizes *sizes)
{
    if (sizes->inbox <= FULL_LANE.inbox / MAX_SHRINKING)
        return false;
    *sizes = {sizes->inbox / 2, sizes->outbox / 2, sizes->arena};
    return true;
}

/* After the system has refused the pinned memory. False: there is no less to ask for. */
bool ask_for_less(Layout *layout)
{
    if (layout->lane_count == 1)
        return halve_pinned_buffers(&layout->sizes);
    layout->lane_count /= 2;
    return true;
}

void fit_pinned_limit(Layout *layout, size_t limit)
{
    while (total_pinned(layout) > limit && halve_pinned_buffers(&layout->sizes))
        continue;
    size_t affordable = max_size(limit / pinned_bytes(layout->sizes), 1);
    layout->lane_count = static_cast<int>(min_size(layout->lane_count, affordable));
}

/* The card of one entry in the list, which may have been named before. NULL: it cannot be used. */
Card *open_card(Gpu *gpu, const GpuParams *params, int ordinal, int found, Error *err)
{
    for (int i = 0; i < gpu->card_count; i++)
        if (gpu->cards[i].ordinal == ordinal)
            return &gpu->cards[i];
    if (ordinal >= found) {
        error_set(err, ERR_DEVICE, "there is no GPU %d; --list-devices shows the %d found", ordinal,
                  found);
        return nullptr;
    }
    Card *card = &gpu->cards[gpu->card_count++];
    size_t limit = params->card_limit ? params->card_limit : SIZE_MAX;
    bool is_open = params->any_card ? card_open_any(card, found, limit, err)
                                    : card_open(card, ordinal, limit, err);
    return is_open ? card : nullptr;
}

Share share_card(Card *card, const GpuParams *params, int ordinal, int wished_lanes)
{
    size_t namings = 0;
    for (int i = 0; i < params->ordinal_count; i++)
        namings += params->ordinals[i] == ordinal;
    size_t usable = card->usable / max_size(namings, 1);
    size_t lanes = max_size(min_size(wished_lanes, usable / ROOM_FOR_A_LANE), 1);
    return {card, static_cast<int>(lanes), min_size(usable / lanes, FULL_LANE.arena)};
}

bool open_cards(Gpu *gpu, const GpuParams *params, Layout *layout, Error *err)
{
    int found = 0, carried = 0, wished = ceil_div(layout->lane_count, params->ordinal_count);
    if (!driver_count_cards(&found, err))
        return false;
    for (int i = 0; i < params->ordinal_count; i++) {
        Card *card = open_card(gpu, params, params->ordinals[i], found, err);
        if (!card)
            return false;
        Share share = layout->shares[i] = share_card(card, params, params->ordinals[i], wished);
        carried += share.lanes;
        /* An arena holds a copy of the pinned buffers, and needs room for pictures beside it. */
        while (2 * pinned_bytes(layout->sizes) > share.arena &&
               halve_pinned_buffers(&layout->sizes))
            continue;
    }
    layout->lane_count = min_int(layout->lane_count, carried);
    return true;
}

void *touch_pages(void *pinned)
{
    pinned_touch(static_cast<const Pinned *>(pinned));
    return nullptr;
}

/* The pinned pages come in while the driver starts. */
bool start_driver(Gpu *gpu, const GpuParams *params, Layout *layout, Error *err)
{
    while (!pinned_map(&gpu->pinned, total_pinned(layout)))
        if (!ask_for_less(layout))
            return error_out_of_memory(err);
    pthread_t toucher;
    bool is_touching = pthread_create(&toucher, nullptr, touch_pages, &gpu->pinned) == 0;
    bool started = open_cards(gpu, params, layout, err);
    if (is_touching)
        pthread_join(toucher, nullptr);
    return started;
}

/* Some systems, such as Windows' subsystem for Linux, pin far less memory than they have. */
bool pin_what_is_allowed(Gpu *gpu, Layout *layout, Error *err)
{
    do {
        pinned_cut(&gpu->pinned, total_pinned(layout));
        if (pinned_register(&gpu->pinned, &gpu->ledgers.pinned, err))
            return true;
        cudaGetLastError();
    } while (ask_for_less(layout));
    return false;
}

/* The lanes go round the cards. One that finds no memory is left out, as long as another is there.
 */
bool open_lanes(Gpu *gpu, const GpuParams *params, Layout *layout, Error *err)
{
    for (int turn = 0, tried = 0; tried < layout->lane_count; turn++) {
        const Share &share = layout->shares[turn % params->ordinal_count];
        if (turn / params->ordinal_count >= share.lanes)
            continue;
        tried++;
        layout->sizes.arena = share.arena;
        uint8_t *pinned = gpu->pinned.host + gpu->lane_count * pinned_bytes(layout->sizes);
        Lane *lane = &gpu->lanes[gpu->lane_count];
        if (lane_open(lane, share.card, &gpu->ledgers, pinned, layout->sizes, params->timed, err)) {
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
    Layout layout = {params->lane_count, FULL_LANE, {}};
    fit_pinned_limit(&layout, params->pinned_limit);
    gpu->lanes = static_cast<Lane *>(calloc(layout.lane_count, sizeof(Lane)));
    if (!gpu->lanes)
        return error_out_of_memory(err);
    return start_driver(gpu, params, &layout, err) && pin_what_is_allowed(gpu, &layout, err) &&
           open_lanes(gpu, params, &layout, err);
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
