/* Records a batch. Staging's mirror grows from the start of the lane's arena, and the other device
 * memory is a stack that grows from its end. Both go on counting when they meet, so that the lane
 * learns how much the batch needs. */
#include "recorder.cuh"

#include <string.h>

#include "recorder_state.cuh"

namespace {

constexpr size_t ARENA_ALIGNMENT = 512, STAGING_ALIGNMENT = 16;

/* The limits of a pitched 2D texture on every card since Pascal. */
constexpr size_t MAX_TEXTURE_WIDTH = 131072;
constexpr int MAX_TEXTURE_HEIGHT = 65000;

bool fits_arena(const Recorder *recorder)
{
    return recorder_needs(recorder).arena <= recorder->memory.arena_size;
}

bool append(Buffer *buffer, const void *data, size_t size)
{
    Error ignored;
    return buffer_append(buffer, data, size, &ignored);
}

Staged<void> staged_at(const Recorder *recorder, size_t at)
{
    /* A recording that has outgrown the arena will never run. */
    return {recorder->memory.staging + at,
            recorder->memory.arena + min_size(at, recorder->memory.arena_size)};
}

Staged<void> stage_unfilled(Recorder *recorder, size_t size)
{
    size_t at = round_up(recorder->staging_used, STAGING_ALIGNMENT);
    recorder->staging_used = min_size(size_add(at, size), SIZE_MAX / 2);
    if (recorder_needs(recorder).staging > recorder->memory.staging_size)
        return {};
    return staged_at(recorder, at);
}

/* The key's slot, or the free one where it belongs. */
StagedKey *find_key(Recorder *recorder, const void *key, size_t size)
{
    size_t slot = reinterpret_cast<uintptr_t>(key) * 0x9e3779b97f4a7c15U >> 40;
    for (;; slot++) {
        StagedKey *entry = &recorder->keys[slot % STAGED_KEY_SLOTS];
        if (entry->recording != recorder->recording || (entry->key == key && entry->size == size))
            return entry;
    }
}

#ifdef CUDA_EMULATION
struct HandOut {
    uint8_t *memory;
    size_t size, gap;
};

/* Memory is reused within a batch, so the emulation is told of each block between launches. */
void announce(Recorder *recorder, HandOut hand_out)
{
    auto start = [](const void *, Grid, void *params, cudaStream_t) {
        const HandOut *self = static_cast<const HandOut *>(params);
        emulation::hand_out(self->memory, self->size, self->gap);
        return cudaSuccess;
    };
    if (!recorder_add_launch(recorder, start, nullptr, {1, 1}, &hand_out, sizeof hand_out))
        recorder->recording_status = cudaErrorMemoryAllocation;
}
#endif

} // namespace

void *recorder_take_bytes(Recorder *recorder, size_t size)
{
    constexpr size_t BEYOND_ANY_CARD = SIZE_MAX / 4, MIN_GAP = 64;
    size_t readable = min_size(size, BEYOND_ANY_CARD) + READ_SLACK;
    size_t taken = round_up(readable + MIN_GAP, ARENA_ALIGNMENT);
    recorder->arena_used = min_size(recorder->arena_used + taken, BEYOND_ANY_CARD);
    recorder->arena_peak = max_size(recorder->arena_peak, recorder->arena_used);
    if (!fits_arena(recorder))
        return recorder->memory.arena; /* this recording will never run */
    size_t end = recorder->memory.arena_size / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    uint8_t *memory = recorder->memory.arena + (end - recorder->arena_used);
#ifdef CUDA_EMULATION
    announce(recorder, {memory, readable, taken - readable});
#endif
    return memory;
}

Image recorder_take_image(Recorder *recorder, Shape shape)
{
    return {recorder_take<uint8_t>(recorder, lane_bytes(shape)), lane_stride(shape), shape};
}

size_t recorder_mark(const Recorder *recorder)
{
    return recorder->arena_used;
}

void recorder_release(Recorder *recorder, size_t mark)
{
    recorder->arena_used = mark;
}

Staged<void> recorder_stage_bytes(Recorder *recorder, size_t size)
{
    Staged<void> staged = stage_unfilled(recorder, size);
    if (staged.host)
        memset(staged.host, 0, size);
    return staged;
}

Staged<void> recorder_stage_once(Recorder *recorder, const void *key, size_t size, bool *is_new)
{
    StagedKey *entry = find_key(recorder, key, size);
    *is_new = entry->recording != recorder->recording;
    if (!*is_new)
        return staged_at(recorder, entry->at);
    Staged<void> staged = stage_unfilled(recorder, size);
    /* Once the table is crowded, later keys are merely staged again. */
    if (staged.host && recorder->key_count < STAGED_KEY_SLOTS / 2) {
        *entry = {key, size, recorder->staging_used - size, recorder->recording};
        recorder->key_count++;
    }
    return staged;
}

const void *recorder_share_bytes(Recorder *recorder, const void *host, size_t size)
{
    bool is_new = false;
    Staged<void> staged = recorder_stage_once(recorder, host, size, &is_new);
    if (staged.host && is_new && size)
        memcpy(staged.host, host, size);
    return staged.device;
}

const void *recorder_keep(Recorder *recorder, uint64_t serial, const void *host, size_t size)
{
    bool is_new = false;
    const uint8_t *device = residents_place(&recorder->residents, serial, size, &is_new);
    if (!device)
        return recorder_share_bytes(recorder, host, size);
    if (!is_new)
        return device;
    if (recorder_needs(recorder).staging > recorder->memory.staging_size)
        return nullptr;
    memcpy(recorder_awaited(recorder), host, size);
    return device;
}

cudaTextureObject_t recorder_texture(Recorder *recorder, const Image *image, int texel_bytes)
{
    size_t width = shape_row_bytes(image->shape) / texel_bytes;
    bool is_aligned = reinterpret_cast<uintptr_t>(image->pixels) % ARENA_ALIGNMENT == 0;
    if (!fits_arena(recorder) || !is_aligned || width > MAX_TEXTURE_WIDTH ||
        image->shape.height > MAX_TEXTURE_HEIGHT)
        return 0;

    int pair_bits = texel_bytes >= 2 ? 8 : 0, quad_bits = texel_bytes == 4 ? 8 : 0;
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = image->pixels;
    resource.res.pitch2D.desc = {8, pair_bits, quad_bits, quad_bits, cudaChannelFormatKindUnsigned};
    resource.res.pitch2D.width = width;
    resource.res.pitch2D.height = image->shape.height;
    resource.res.pitch2D.pitchInBytes = image->stride;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;

    Error ignored;
    cudaTextureObject_t texture = 0;
    if (!buffer_reserve(&recorder->textures, recorder->textures.size + sizeof texture, &ignored))
        return 0;
    if (cudaError_t status = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr)) {
        recorder->recording_status = status;
        return 0;
    }
    append(&recorder->textures, &texture, sizeof texture);
    return texture;
}

bool recorder_map_tiles(Recorder *recorder, const uint32_t *counts, int pictures, TileMap *map)
{
    size_t blocks = 0;
    for (int picture = 0; picture < pictures; picture++)
        blocks += counts[picture];
    Staged<uint32_t> firsts = recorder_stage<uint32_t>(recorder, pictures);
    Staged<uint16_t> owners = recorder_stage<uint16_t>(recorder, blocks);
    if (!firsts.host || !owners.host || blocks > INT32_MAX)
        return false;

    uint32_t first = 0;
    for (int picture = 0; picture < pictures; picture++) {
        firsts.host[picture] = first;
        for (uint32_t end = first + counts[picture]; first < end; first++)
            owners.host[first] = static_cast<uint16_t>(picture);
    }
    *map = {owners.device, firsts.device, first};
    return true;
}

bool recorder_add_launch(Recorder *recorder, LaunchStarter start, const void *kernel, Grid grid,
                         const void *params, size_t params_size)
{
    if (grid.blocks == 0)
        return true;
    /* Capacities are multiples of the alignment, so this stays within the buffer. */
    recorder->params.size = round_up(recorder->params.size, STAGING_ALIGNMENT);
    Command command = {start, kernel, grid, recorder->params.size, nullptr, nullptr};
    return append(&recorder->params, params, params_size) &&
           append(&recorder->commands, &command, sizeof command);
}

bool recorder_step(Recorder *recorder, const char *name, double *seconds)
{
    Command command = {};
    command.step = name;
    command.seconds = seconds;
    return append(&recorder->commands, &command, sizeof command);
}

int recorder_architecture(const Recorder *recorder)
{
    return recorder->architecture;
}

void recorder_begin(Recorder *recorder, const RecorderMemory *memory)
{
    recorder->recording_status = cudaSuccess;
    recorder_drop_textures(recorder);
    recorder->memory = *memory;
    recorder->arena_used = recorder->arena_peak = recorder->staging_used = 0;
    recorder->recording++;
    recorder->key_count = 0;
    residents_begin(&recorder->residents, memory->resident, memory->resident_size);
    recorder->upload_seconds = nullptr;
    recorder->commands.size = recorder->params.size = 0;
}

size_t recorder_mirrored(const Recorder *recorder)
{
    return recorder->staging_used + READ_SLACK;
}

uint8_t *recorder_awaited(const Recorder *recorder)
{
    return recorder->memory.staging + (recorder->memory.staging_size - recorder->residents.awaited);
}

RecorderNeeds recorder_needs(const Recorder *recorder)
{
    size_t mirrored = recorder_mirrored(recorder);
    return {round_up(mirrored, ARENA_ALIGNMENT) + recorder->arena_peak,
            mirrored + recorder->residents.awaited};
}

void recorder_drop_textures(Recorder *recorder)
{
    for (cudaTextureObject_t texture : Items<cudaTextureObject_t>(recorder->textures))
        if (cudaError_t status = cudaDestroyTextureObject(texture))
            recorder->recording_status = status;
    recorder->textures.size = 0;
}
