/* Runs a recorded batch on a stream. */
#include <stdlib.h>

#include "batch_state.cuh"
#include "check.cuh"

namespace {

/* Records the batch's event number `index`, which it creates the first time. */
bool mark_time(Batch *batch, size_t index, cudaStream_t stream, Error *err)
{
    if (!batch->timed)
        return true;
    if (index == Items<cudaEvent_t>(batch->events).count) {
        cudaEvent_t event = nullptr;
        if (!buffer_reserve(&batch->events, batch->events.size + sizeof(cudaEvent_t), err) ||
            !cuda_ok(cudaEventCreate(&event), "creating an event", err) ||
            !buffer_append(&batch->events, &event, sizeof(cudaEvent_t), err))
            return false;
    }
    cudaEvent_t event = Items<cudaEvent_t>(batch->events).first[index];
    return cuda_ok(cudaEventRecord(event, stream), "recording an event", err);
}

/* Kernels only share a multiprocessor if they split its on-chip memory alike. Left to the driver,
 * each has its own split, and the streams overlap 5% less. */
constexpr int SHARED_MEMORY_PERCENT = 60;

bool prepare_kernel(Batch *batch, const void *kernel, Error *err)
{
    for (const void *known : Items<const void *>(batch->prepared_kernels))
        if (known == kernel)
            return true;
    cudaError_t status = cudaFuncSetAttribute(
        kernel, cudaFuncAttributePreferredSharedMemoryCarveout, SHARED_MEMORY_PERCENT);
    return cuda_ok(status, "loading a kernel", err) &&
           buffer_append(&batch->prepared_kernels, &kernel, sizeof kernel, err);
}

/* Adds the time from `*event` to the next, and moves on to that. */
bool add_time(const cudaEvent_t **event, double *seconds, Error *err)
{
    float milliseconds = 0;
    cudaEvent_t start = *(*event)++;
    if (!cuda_ok(cudaEventElapsedTime(&milliseconds, start, **event), "timing a step", err))
        return false;
    *seconds += milliseconds * 1e-3;
    return true;
}

bool add_up_times(const Batch *batch, Error *err)
{
    const cudaEvent_t *event = Items<cudaEvent_t>(batch->events).first;
    if (batch->upload_seconds && !add_time(&event, batch->upload_seconds, err))
        return false;
    for (const Command &command : Items<Command>(batch->commands))
        if (!command.start && !add_time(&event, command.seconds, err))
            return false;
    return true;
}

} // namespace

Batch *batch_create(bool timed)
{
    auto *batch = static_cast<Batch *>(calloc(1, sizeof(Batch)));
    if (batch)
        batch->timed = timed;
    return batch;
}

void batch_destroy(Batch *batch)
{
    if (!batch)
        return;
    batch_drop_textures(batch);
    for (cudaEvent_t event : Items<cudaEvent_t>(batch->events))
        release_quietly(cudaEventDestroy(event));
    buffer_free(&batch->commands);
    buffer_free(&batch->params);
    buffer_free(&batch->textures);
    buffer_free(&batch->prepared_kernels);
    buffer_free(&batch->events);
    free(batch);
}

bool batch_time_upload(Batch *batch, double *seconds, cudaStream_t stream, Error *err)
{
    batch->upload_seconds = seconds;
    return mark_time(batch, 0, stream, err);
}

bool batch_upload(Batch *batch, cudaStream_t stream, Error *err)
{
    return cuda_ok(batch->recording_status, "preparing a batch", err) &&
           cuda_ok(cudaMemcpyAsync(batch->memory.arena, batch->memory.staging,
                                   batch_needs(batch).staging, cudaMemcpyHostToDevice, stream),
                   "uploading a batch's tables", err);
}

bool batch_replay(Batch *batch, cudaStream_t stream, Error *err)
{
    size_t steps = 0, first_event = batch->upload_seconds ? 1 : 0;
    bool ok = true;
    for (const Command &command : Items<Command>(batch->commands)) {
        if (command.start) {
            void *params = batch->params.data + command.params_at;
            ok = prepare_kernel(batch, command.kernel, err) &&
                 cuda_ok(command.start(command.kernel, command.grid, params, stream),
                         "starting a kernel", err);
        } else {
            if (steps)
                gpu_trace_end();
            gpu_trace_begin(command.step);
            ok = mark_time(batch, first_event + steps++, stream, err);
        }
        if (!ok)
            break;
    }
    if (steps)
        gpu_trace_end();
    return ok && mark_time(batch, first_event + steps, stream, err);
}

bool batch_finish(Batch *batch, cudaStream_t stream, Error *err)
{
    return cuda_ok(cudaStreamSynchronize(stream), "running a batch", err) &&
           (!batch->timed || add_up_times(batch, err));
}
