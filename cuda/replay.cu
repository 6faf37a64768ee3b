/* Runs a recorded batch on a stream. */
#include "replay.cuh"

#include <stdlib.h>

#include "check.cuh"
#include "recorder_state.cuh"

namespace {

/* Records the batch's event number `index`, which it creates the first time. */
bool mark_time(Recorder *recorder, size_t index, cudaStream_t stream, Error *err)
{
    if (!recorder->timed)
        return true;
    if (index == Items<cudaEvent_t>(recorder->events).count) {
        cudaEvent_t event = nullptr;
        if (!buffer_reserve(&recorder->events, recorder->events.size + sizeof(cudaEvent_t), err) ||
            !cuda_ok(cudaEventCreate(&event), "creating an event", err) ||
            !buffer_append(&recorder->events, &event, sizeof(cudaEvent_t), err))
            return false;
    }
    cudaEvent_t event = Items<cudaEvent_t>(recorder->events).first[index];
    return cuda_ok(cudaEventRecord(event, stream), "recording an event", err);
}

/* Kernels only share a multiprocessor if they split its on-chip memory alike. Left to the driver,
 * each has its own split, and the streams overlap 5% less. */
constexpr int SHARED_MEMORY_PERCENT = 60;

bool prepare_kernel(Recorder *recorder, const void *kernel, Error *err)
{
    for (const void *known : Items<const void *>(recorder->prepared_kernels))
        if (known == kernel)
            return true;
    cudaError_t status = cudaFuncSetAttribute(
        kernel, cudaFuncAttributePreferredSharedMemoryCarveout, SHARED_MEMORY_PERCENT);
    return cuda_ok(status, "loading a kernel", err) &&
           buffer_append(&recorder->prepared_kernels, &kernel, sizeof kernel, err);
}

bool upload(uint8_t *to, const uint8_t *from, size_t size, cudaStream_t stream, Error *err)
{
    return size == 0 || cuda_ok(cudaMemcpyAsync(to, from, size, cudaMemcpyHostToDevice, stream),
                                "uploading a batch's tables", err);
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

bool add_up_times(const Recorder *recorder, Error *err)
{
    const cudaEvent_t *event = Items<cudaEvent_t>(recorder->events).first;
    if (recorder->upload_seconds && !add_time(&event, recorder->upload_seconds, err))
        return false;
    for (const Command &command : Items<Command>(recorder->commands))
        if (!command.start && !add_time(&event, command.seconds, err))
            return false;
    return true;
}

} // namespace

Recorder *recorder_create(int architecture, bool timed)
{
    auto *recorder = static_cast<Recorder *>(calloc(1, sizeof(Recorder)));
    if (!recorder)
        return nullptr;
    recorder->architecture = architecture;
    recorder->timed = timed;
    return recorder;
}

void recorder_destroy(Recorder *recorder)
{
    if (!recorder)
        return;
    recorder_drop_textures(recorder);
    for (cudaEvent_t event : Items<cudaEvent_t>(recorder->events))
        release_quietly(cudaEventDestroy(event));
    buffer_free(&recorder->commands);
    buffer_free(&recorder->params);
    buffer_free(&recorder->textures);
    buffer_free(&recorder->prepared_kernels);
    buffer_free(&recorder->events);
    free(recorder);
}

bool recorder_time_upload(Recorder *recorder, double *seconds, cudaStream_t stream, Error *err)
{
    recorder->upload_seconds = seconds;
    return mark_time(recorder, 0, stream, err);
}

bool recorder_upload(Recorder *recorder, cudaStream_t stream, Error *err)
{
    Residents *residents = &recorder->residents;
    if (!cuda_ok(recorder->recording_status, "preparing a batch", err) ||
        !upload(recorder->memory.arena, recorder->memory.staging, recorder_mirrored(recorder),
                stream, err) ||
        !upload(residents_first_awaited(residents), recorder_awaited(recorder), residents->awaited,
                stream, err))
        return false;
    residents->awaited = 0;
    return true;
}

bool recorder_replay(Recorder *recorder, cudaStream_t stream, Error *err)
{
    size_t steps = 0, first_event = recorder->upload_seconds ? 1 : 0;
    bool ok = true;
    for (const Command &command : Items<Command>(recorder->commands)) {
        if (command.start) {
            void *params = recorder->params.data + command.params_at;
            ok = prepare_kernel(recorder, command.kernel, err) &&
                 cuda_ok(command.start(command.kernel, command.grid, params, stream),
                         "starting a kernel", err);
        } else {
            if (steps)
                gpu_trace_end();
            gpu_trace_begin(command.step);
            ok = mark_time(recorder, first_event + steps++, stream, err);
        }
        if (!ok)
            break;
    }
    if (steps)
        gpu_trace_end();
    return ok && mark_time(recorder, first_event + steps, stream, err);
}

bool recorder_finish(Recorder *recorder, cudaStream_t stream, Error *err)
{
    return cuda_ok(cudaStreamSynchronize(stream), "running a batch", err) &&
           (!recorder->timed || add_up_times(recorder, err));
}
