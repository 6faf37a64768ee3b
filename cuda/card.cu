#include "card.cuh"

#include "check.cuh"
#include "send.cuh"

namespace {

/* With less, not even the smallest lane's tables and results would fit. */
constexpr size_t LEAST_ROOM = 4 * MEGABYTE;
constexpr size_t FULL_RESERVE = 128 * MEGABYTE;

/* The lowest compute capability that this CUDA toolkit compiles for, without its dot. */
constexpr int OLDEST_ARCHITECTURE = CUDART_VERSION >= 13000   ? 75
                                    : CUDART_VERSION >= 12000 ? 50
                                                              : 35;

bool explain_missing_code(int ordinal, Error *err)
{
    cudaDeviceProp card;
    if (!cuda_ok(cudaGetDeviceProperties(&card, ordinal), "describing a card", err))
        return false;
    bool is_too_old = card.major * 10 + card.minor < OLDEST_ARCHITECTURE;
    return error_set(
        err, ERR_DEVICE, "this imgkiln has no code for GPU %d; build it with %sCUDA_ARCH=%d.%d",
        ordinal, is_too_old ? "an older CUDA toolkit and " : "", card.major, card.minor);
}

bool has_code_for(int ordinal, int *architecture, Error *err)
{
    cudaError_t status = send_load_kernel(architecture);
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion)
        return explain_missing_code(ordinal, err);
    return cuda_ok(status, "loading a kernel", err);
}

bool open_with_room(Card *card, int ordinal, size_t limit, size_t room, Error *err)
{
    size_t free_bytes = 0, total_bytes = 0;
    int architecture = 0;
    /* Waits block. Spinning is 4% faster on an H100, but keeps every core busy. */
    if (!cuda_ok(cudaSetDevice(ordinal), "opening the card", err) ||
        !cuda_ok(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "setting up the card", err) ||
        !has_code_for(ordinal, &architecture, err) ||
        !cuda_ok(cudaMemGetInfo(&free_bytes, &total_bytes), "measuring the card's memory", err))
        return false;
    /* A quarter is left for kernels' code, for outsize pictures and for the card's other users. */
    size_t quarter = free_bytes / 4;
    *card = {ordinal,
             architecture,
             limit,
             min_size(3 * quarter, limit),
             min_size(quarter / 2, FULL_RESERVE),
             PTHREAD_MUTEX_INITIALIZER,
             0};
    return card->usable >= min_size(room, limit) ||
           error_set(err, ERR_DEVICE, "GPU %d has too little free memory", ordinal);
}

/* Ends this process's context on a card that was passed over, since that holds memory too. */
void leave(int ordinal)
{
    int current = -1;
    cudaGetLastError();
    if (cudaGetDevice(&current) == cudaSuccess && current == ordinal)
        release_quietly(cudaDeviceReset());
}

/* On failure, `err` says what is wrong with card 0. */
bool open_first_with_room(Card *card, int count, size_t limit, size_t room, Error *err)
{
    for (int ordinal = 0; ordinal < count; ordinal++) {
        Error ignored;
        if (open_with_room(card, ordinal, limit, room, ordinal == 0 ? err : &ignored))
            return true;
        leave(ordinal);
    }
    return false;
}

bool check_limit(size_t limit, Error *err)
{
    return limit >= LEAST_ROOM ||
           error_set(err, ERR_DEVICE, "--gpu-memory is too small: a GPU needs at least %zuM",
                     LEAST_ROOM / MEGABYTE);
}

} // namespace

bool card_open(Card *card, int ordinal, size_t limit, Error *err)
{
    return check_limit(limit, err) && open_with_room(card, ordinal, limit, LEAST_ROOM, err);
}

bool card_open_any(Card *card, int count, size_t limit, Error *err)
{
    if (count == 1)
        return card_open(card, 0, limit, err);
    if (!check_limit(limit, err))
        return false;
    return open_first_with_room(card, count, limit, ROOM_FOR_A_LANE, err) ||
           open_first_with_room(card, count, limit, LEAST_ROOM, err) ||
           error_prefix(err, "none of the %d GPUs can be used; the first", count);
}

size_t card_room(const Card *card, size_t replaced)
{
    size_t free_bytes = 0, total_bytes = 0;
    if (cudaMemGetInfo(&free_bytes, &total_bytes) != cudaSuccess)
        return 0;
    size_t available = free_bytes + replaced;
    return min_size(available - min_size(available, card->reserve),
                    card->limit - (card->held - replaced));
}
