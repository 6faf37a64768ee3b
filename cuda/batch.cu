/* Records a batch. Device memory is a stack in the lane's arena, which goes on counting past the
 * arena's end so that the lane learns how much the batch needs. */
#include <string.h>

#include "batch_state.cuh"

namespace {

constexpr size_t ARENA_ALIGNMENT = 512, STAGING_ALIGNMENT = 16;

/* The limits of a pitched 2D texture on every card since Pascal. */
constexpr size_t MAX_TEXTURE_WIDTH = 131072;
constexpr int MAX_TEXTURE_HEIGHT = 65000;

bool fits_arena(const Batch *batch)
{
    return batch->arena_peak <= batch->memory.arena_size;
}

bool append(Buffer *buffer, const void *data, size_t size)
{
    Error ignored;
    return buffer_append(buffer, data, size, &ignored);
}

Staged<void> staged_at(const Batch *batch, size_t at)
{
    return {batch->memory.staging + at, batch->memory.arena + at};
}

Staged<void> stage_unfilled(Batch *batch, size_t size)
{
    size_t at = round_up(batch->staging_used, STAGING_ALIGNMENT);
    batch->staging_used = min_size(size_add(at, size), SIZE_MAX / 2);
    if (batch_needs(batch).staging > batch->memory.staging_size)
        return {};
    return staged_at(batch, at);
}

/* The key's slot, or the free one where it belongs. */
StagedKey *find_key(Batch *batch, const void *key, size_t size)
{
    size_t slot = reinterpret_cast<uintptr_t>(key) * 0x9e3779b97f4a7c15U >> 40;
    for (;; slot++) {
        StagedKey *entry = &batch->keys[slot % STAGED_KEY_SLOTS];
        if (entry->recording != batch->recording || (entry->key == key && entry->size == size))
            return entry;
    }
}

#ifdef CUDA_EMULATION
struct HandOut {
    uint8_t *memory;
    size_t size, gap;
};

/* Memory is reused along a batch, so the emulation has to hear of it in the launches' order. */
void announce(Batch *batch, HandOut hand_out)
{
    auto start = [](const void *, Grid, void *params, cudaStream_t) {
        const HandOut *self = static_cast<const HandOut *>(params);
        emulation::hand_out(self->memory, self->size, self->gap);
        return cudaSuccess;
    };
    if (!batch_add_launch(batch, start, nullptr, {1, 1}, &hand_out, sizeof hand_out))
        batch->recording_status = cudaErrorMemoryAllocation;
}
#endif

} // namespace

void *batch_take_bytes(Batch *batch, size_t size)
{
    constexpr size_t BEYOND_ANY_CARD = SIZE_MAX / 4, MIN_GAP = 64;
    size_t at = batch->arena_used;
    size_t readable = min_size(size, BEYOND_ANY_CARD) + READ_SLACK;
    size_t end = round_up(at + readable + MIN_GAP, ARENA_ALIGNMENT);
    batch->arena_used = min_size(end, BEYOND_ANY_CARD);
    batch->arena_peak = max_size(batch->arena_peak, batch->arena_used);
    if (!fits_arena(batch))
        return batch->memory.arena; /* this recording will never run */
#ifdef CUDA_EMULATION
    announce(batch, {batch->memory.arena + at, readable, end - at - readable});
#endif
    return batch->memory.arena + at;
}

Image batch_take_image(Batch *batch, Shape shape)
{
    size_t stride = lane_stride(shape);
    return {batch_take<uint8_t>(batch, size_mul(stride, shape.height)), stride, shape};
}

size_t batch_mark(const Batch *batch)
{
    return batch->arena_used;
}

void batch_release(Batch *batch, size_t mark)
{
    batch->arena_used = mark;
}

Staged<void> batch_stage_bytes(Batch *batch, size_t size)
{
    Staged<void> staged = stage_unfilled(batch, size);
    if (staged.host)
        memset(staged.host, 0, size);
    return staged;
}

Staged<void> batch_stage_once(Batch *batch, const void *key, size_t size, bool *is_new)
{
    StagedKey *entry = find_key(batch, key, size);
    *is_new = entry->recording != batch->recording;
    if (!*is_new)
        return staged_at(batch, entry->at);
    Staged<void> staged = stage_unfilled(batch, size);
    /* Once the table is crowded, later keys are merely staged again. */
    if (staged.host && batch->key_count < STAGED_KEY_SLOTS / 2) {
        *entry = {key, size, batch->staging_used - size, batch->recording};
        batch->key_count++;
    }
    return staged;
}

const void *batch_share_bytes(Batch *batch, const void *host, size_t size)
{
    bool is_new = false;
    Staged<void> staged = batch_stage_once(batch, host, size, &is_new);
    if (staged.host && is_new && size)
        memcpy(staged.host, host, size);
    return staged.device;
}

cudaTextureObject_t batch_texture(Batch *batch, const Image *image, int texel_bytes)
{
    size_t width = shape_row_bytes(image->shape) / texel_bytes;
    bool is_aligned = reinterpret_cast<uintptr_t>(image->pixels) % ARENA_ALIGNMENT == 0;
    if (!fits_arena(batch) || !is_aligned || width > MAX_TEXTURE_WIDTH ||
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
    if (!buffer_reserve(&batch->textures, batch->textures.size + sizeof texture, &ignored))
        return 0;
    if (cudaError_t status = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr)) {
        batch->recording_status = status;
        return 0;
    }
    append(&batch->textures, &texture, sizeof texture);
    return texture;
}

bool batch_map_tiles(Batch *batch, const uint32_t *counts, int pictures, TileMap *map)
{
    size_t blocks = 0;
    for (int picture = 0; picture < pictures; picture++)
        blocks += counts[picture];
    Staged<uint32_t> firsts = batch_stage<uint32_t>(batch, pictures);
    Staged<uint16_t> owners = batch_stage<uint16_t>(batch, blocks);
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

bool batch_add_launch(Batch *batch, LaunchStarter start, const void *kernel, Grid grid,
                      const void *params, size_t params_size)
{
    if (grid.blocks == 0)
        return true;
    /* Capacities are multiples of the alignment, so this stays within the buffer. */
    batch->params.size = round_up(batch->params.size, STAGING_ALIGNMENT);
    Command command = {start, kernel, grid, batch->params.size, nullptr, nullptr};
    return append(&batch->params, params, params_size) &&
           append(&batch->commands, &command, sizeof command);
}

bool batch_step(Batch *batch, const char *name, double *seconds)
{
    Command command = {};
    command.step = name;
    command.seconds = seconds;
    return append(&batch->commands, &command, sizeof command);
}

void batch_begin(Batch *batch, const BatchMemory *memory)
{
    batch->recording_status = cudaSuccess;
    batch_drop_textures(batch);
    batch->memory = *memory;
    batch->arena_used = batch->arena_peak = round_up(memory->staging_size, ARENA_ALIGNMENT);
    batch->staging_used = 0;
    batch->recording++;
    batch->key_count = 0;
    batch->upload_seconds = nullptr;
    batch->commands.size = batch->params.size = 0;
}

BatchNeeds batch_needs(const Batch *batch)
{
    return {batch->arena_peak, batch->staging_used + READ_SLACK};
}

void batch_drop_textures(Batch *batch)
{
    for (cudaTextureObject_t texture : Items<cudaTextureObject_t>(batch->textures))
        if (cudaError_t status = cudaDestroyTextureObject(texture))
            batch->recording_status = status;
    batch->textures.size = 0;
}
