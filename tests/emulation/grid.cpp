/* Steps through a grid: blocks in order, and a block's threads as fibers that run until they wait.
 * The order of the threads is reversed from block to block, which exposes most missing barriers. */
#include <algorithm>
#include <cuda_runtime.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "fiber.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

constexpr unsigned MAX_THREADS = 1024, WARP = 32;
/* Not a power of two, or the stacks' tops would all fall in one cache set. */
constexpr size_t STACK_SIZE = 128 * 1024 + 320;

enum State : uint8_t { READY, AT_WARP_CALL, AT_BARRIER, ENDED };

pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
Fiber scheduler, fibers[MAX_THREADS];
unsigned fiber_count;
State states[MAX_THREADS];

emulation::ThreadBody thread_body;
const void *thread_context;
void *dynamic_shared;
bool reversed;
int votes_cast, votes_counted;
uint64_t values_offered[WARP], values_exchanged[WARP];

[[noreturn]] void fail(const char *cause)
{
    fprintf(stderr, "CUDA emulation: %s\n", cause);
    abort();
}

/* This and fiber_main stay on a fiber's stack when another host thread takes the device, which
 * ThreadSanitizer must not see. */
__attribute__((no_sanitize("thread"))) void wait_as(State state)
{
    states[threadIdx.x] = state;
    fiber_switch(&fibers[threadIdx.x], &scheduler);
}

__attribute__((no_sanitize("thread"))) void fiber_main()
{
    for (;;) {
        thread_body(thread_context);
        wait_as(ENDED);
    }
}

void create_fibers(unsigned count)
{
    if (count <= fiber_count)
        return;
    void *stacks = mmap(nullptr, (count - fiber_count) * STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stacks == MAP_FAILED)
        fail("no memory for stacks");
    for (auto *stack = static_cast<uint8_t *>(stacks); fiber_count < count; stack += STACK_SIZE)
        fiber_create(&fibers[fiber_count++], stack, STACK_SIZE, fiber_main);
}

unsigned in_turn(unsigned turn, unsigned count)
{
    return reversed ? count - 1 - turn : turn;
}

/* Returns whether the warp waits at the block's barrier, as opposed to having ended. */
bool run_warp(unsigned first_thread)
{
    unsigned lanes = min(WARP, blockDim.x - first_thread);
    for (;;) {
        unsigned count[ENDED + 1] = {};
        for (unsigned turn = 0; turn < lanes; turn++) {
            threadIdx.x = first_thread + in_turn(turn, lanes);
            if (states[threadIdx.x] != ENDED)
                fiber_switch(&scheduler, &fibers[threadIdx.x]);
            count[states[threadIdx.x]]++;
        }
        if (!count[AT_WARP_CALL])
            return count[AT_BARRIER] != 0;
        if (count[AT_BARRIER])
            fail("part of a warp skipped a warp call");
        memcpy(values_exchanged, values_offered, sizeof values_offered);
        memset(values_offered, 0, sizeof values_offered);
    }
}

void run_block()
{
    unsigned warps = (blockDim.x + WARP - 1) / WARP;
    memset(states, READY, blockDim.x);
    reversed = !reversed;
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (unsigned turn = 0; turn < warps; turn++)
            waiting |= run_warp(in_turn(turn, warps) * WARP);
        votes_counted = votes_cast;
        votes_cast = 0;
    }
}

} // namespace

void emulation::run_grid(dim3 grid, dim3 block, size_t shared_bytes, ThreadBody body,
                         const void *context)
{
    pthread_mutex_lock(&device_lock);
    create_fibers(block.x);
    /* Not malloc, which tests make fail: this memory stands for the card's. */
    dynamic_shared = memalign(16, shared_bytes ? shared_bytes : 1);
    if (!dynamic_shared)
        fail("no memory for a block");
    gridDim = grid;
    blockDim = block;
    thread_body = body;
    thread_context = context;
    for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) {
        std::fill_n(static_cast<uint8_t *>(dynamic_shared), shared_bytes, 0xa5);
        run_block();
    }
    /* A kernel that always has one block would otherwise always meet the same order. */
    reversed = rand() % 2; // NOLINT(cert-msc30-c,cert-msc50-cpp)
    free(dynamic_shared);
    pthread_mutex_unlock(&device_lock);
}

void *emulation::dynamic_shared_memory()
{
    return dynamic_shared;
}

int emulation::block_barrier(bool vote)
{
    votes_cast += vote;
    wait_as(AT_BARRIER);
    return votes_counted;
}

const uint64_t *emulation::warp_exchange(uint64_t value)
{
    values_offered[threadIdx.x % WARP] = value;
    wait_as(AT_WARP_CALL);
    return values_exchanged;
}
