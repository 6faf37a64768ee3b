/* Opens a lane, and gathers its batches in pinned memory. */
#include "lane.cuh"

#include "check.cuh"
#include "task_layout.cuh"

namespace {

constexpr double OUTPUT_MARGIN = 1.25;

size_t expected_output(const Lane *lane, const LaneTask *tasks, int index)
{
    const LaneTask *task = &tasks[index];
    if (task->encoding.kind == ENCODING_NONE)
        return task_sends_pixels(tasks, index) ? lane_bytes(task->plan->result) : 0;
    double ratio = lane->coded_ratios[task->encoding.kind] * OUTPUT_MARGIN;
    return static_cast<size_t>(static_cast<double>(task_expected_code(task)) * ratio);
}

/* The first guess is cautious. Where it ends the first batch, later ones hold several times as many
 * pictures, as far as the inbox allows. Growing the arena for them costs full-size photographs 4%
 * on an H100. */
size_t growth_after_first_guess(const Lane *lane)
{
    constexpr size_t MOST = 4;
    return min_size(pinned_current(lane->inbox).size / max_size(lane->reserved, 1) + 1, MOST);
}

Pinned carve(Pinned *from, size_t size)
{
    Pinned part = {from->host, from->device, size};
    *from = {from->host + size, from->device + size, 0};
    return part;
}

/* Chooses the lane's card if there is memory to free. Otherwise CUDA would open card 0. */
void prepare_to_free(const Lane *lane)
{
    if (lane->inbox.outsize.host || lane->outbox.outsize.host ||
        lane->arena.size > lane->arena.share)
        release_quietly(cudaSetDevice(lane->card->ordinal));
}

} // namespace

bool lane_grow_pinned(Lane *lane, PinnedBuffer *buffer, size_t size)
{
    lane->late_allocations += lane->batches > 0;
    lane->grew_pinned = true;
    return cudaSetDevice(lane->card->ordinal) == cudaSuccess &&
           pinned_grow(buffer, size, &lane->ledgers->pinned);
}

uint8_t *lane_reserve(Lane *lane, size_t size)
{
    size_t padded = round_up(min_size(size, SIZE_MAX / 2) + READ_SLACK, INPUT_ALIGNMENT);
    if (padded > pinned_current(lane->inbox).size - lane->reserved &&
        (lane->reserved || !lane_grow_pinned(lane, &lane->inbox, padded)))
        return nullptr;
    lane->largest_need.inbox = max_size(lane->largest_need.inbox, padded);
    lane->reserved_before_last = lane->reserved;
    lane->reserved += padded;
    return pinned_current(lane->inbox).host + lane->reserved_before_last;
}

void lane_unreserve(Lane *lane)
{
    lane->reserved = lane->reserved_before_last;
}

bool lane_admit(Lane *lane, const LaneTask *tasks, int count)
{
    int index = count - 1;
    const LaneTask *task = &tasks[index];
    size_t footprint = task_footprint(tasks, index), output = expected_output(lane, tasks, index);
    output += task->thumbnail_plan ? THUMBNAIL_BYTES : 0;
    lane->expected.arena += footprint;
    lane->expected.outbox += output;
    LaneSizes *another = &lane->of_last_input;
    if (!task_shares_decode(tasks, index))
        *another = {};
    another->arena += footprint;
    another->outbox += output;

    size_t outbox_size = pinned_current(lane->outbox).size;
    size_t mirrors = pinned_current(lane->inbox).size + lane->outbox.standing.size + outbox_size;
    bool has_outbox_room = lane->expected.outbox + another->outbox <= outbox_size;
    if (!has_outbox_room && lane->batches == 0 && task->encoding.kind != ENCODING_NONE)
        lane->foreseen_growth = growth_after_first_guess(lane);
    /* There is room for more if another input with such outputs would fit. */
    return count < LANE_MAX_TASKS && has_outbox_room &&
           mirrors + lane->expected.arena + another->arena <= arena_batch_limit(&lane->arena);
}

void lane_foresee_growth(Lane *lane, size_t times)
{
    lane->foreseen_growth = max_size(lane->foreseen_growth, times);
}

void lane_reset(Lane *lane)
{
    prepare_to_free(lane);
    Ledgers *ledgers = lane->ledgers;
    pinned_trim(&lane->inbox, lane->largest_need.inbox, &ledgers->pinned);
    pinned_trim(&lane->outbox, lane->largest_need.outbox, &ledgers->pinned);
    arena_trim(&lane->arena, lane->largest_need.arena);
    lane->reserved = lane->reserved_before_last = 0;
    lane->foreseen_growth = 0;
    lane->expected = lane->largest_need = {};
}

void lane_trim(Lane *lane)
{
    prepare_to_free(lane);
    pinned_free(&lane->inbox.outsize, &lane->ledgers->pinned);
    pinned_free(&lane->outbox.outsize, &lane->ledgers->pinned);
}

bool lane_open(Lane *lane, Card *card, Ledgers *ledgers, uint8_t *pinned_host, LaneSizes sizes,
               bool timed, Error *err)
{
    *lane = {};
    lane->card = card;
    lane->ledgers = ledgers;
    lane->arena.card = card;
    lane->arena.ledger = &ledgers->device;
    lane->arena.share = sizes.arena;
    for (double &ratio : lane->coded_ratios)
        ratio = 1;
    lane->recorder = recorder_create(card->architecture, timed);
    if (!lane->recorder)
        return error_out_of_memory(err);
    void *mapped = nullptr; /* each card may see pinned memory at an address of its own */
    if (!cuda_ok(cudaSetDevice(card->ordinal), "choosing the card", err) ||
        !cuda_ok(cudaHostGetDevicePointer(&mapped, pinned_host, 0), "mapping pinned memory", err) ||
        !cuda_ok(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking),
                 "creating a stream", err))
        return false;
    Pinned next = {pinned_host, static_cast<uint8_t *>(mapped), 0};
    lane->inbox.standing = carve(&next, sizes.inbox);
    lane->outbox.standing = carve(&next, sizes.outbox);
    return true;
}

void lane_close(Lane *lane)
{
    release_quietly(cudaSetDevice(lane->card->ordinal));
    recorder_destroy(lane->recorder);
    if (lane->stream)
        release_quietly(cudaStreamDestroy(lane->stream));
    lane_trim(lane);
    arena_free(&lane->arena);
}
