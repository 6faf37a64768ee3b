/* A batch without a lane, on the default stream, for the kernel test and the op benchmark. */
#pragma once

#include <stdlib.h>

#include "check.cuh"
#include "replay.cuh"
#include "send.cuh"

/* Owns a block of device memory. */
class DeviceMemory {
  public:
    uint8_t *data = nullptr;
    size_t size = 0;

    DeviceMemory() = default;
    DeviceMemory(const DeviceMemory &) = delete;
    DeviceMemory &operator=(const DeviceMemory &) = delete;

    ~DeviceMemory()
    {
        release_quietly(cudaFree(data));
    }

    /* Loses the contents if it has to grow. */
    bool reserve(size_t wanted, Error *err)
    {
        if (wanted <= size)
            return true;
        release_quietly(cudaFree(data));
        void *memory = nullptr;
        bool ok = cuda_ok(cudaMalloc(&memory, wanted), "allocating", err);
        data = static_cast<uint8_t *>(memory);
        size = ok ? wanted : 0;
        return ok;
    }

    bool upload(const uint8_t *from, size_t count, Error *err, size_t at = 0) const
    {
        return cuda_ok(cudaMemcpy(data + at, from, count, cudaMemcpyHostToDevice), "uploading",
                       err);
    }

    bool download(uint8_t *to, size_t count, Error *err, size_t at = 0) const
    {
        return cuda_ok(cudaMemcpy(to, data + at, count, cudaMemcpyDeviceToHost), "downloading",
                       err);
    }
};

class SoloRecorder {
    Recorder *recorder = nullptr;
    DeviceMemory arena;
    uint8_t *staging = nullptr;
    size_t staging_size = 0;

    bool create(Error *err)
    {
        int architecture = 0;
        if (!cuda_ok(send_load_kernel(&architecture), "loading a kernel", err))
            return false;
        recorder = recorder_create(architecture, false);
        return recorder || error_out_of_memory(err);
    }

    bool grow(RecorderNeeds needs, Error *err)
    {
        if (needs.staging <= staging_size)
            return arena.reserve(needs.arena, err);
        free(staging);
        staging_size = needs.staging + needs.staging / 2;
        staging = static_cast<uint8_t *>(malloc(staging_size));
        return staging || error_out_of_memory(err);
    }

  public:
    ~SoloRecorder()
    {
        recorder_destroy(recorder);
        free(staging);
    }

    /* Calls record_all(batch) until it fits. Memory starts empty and grows, as a lane's may. */
    template <class Record>
    bool record(Record record_all, Error *err)
    {
        if (!recorder && !create(err))
            return false;
        for (;;) {
            RecorderMemory memory = {arena.data, arena.size, staging, staging_size};
            recorder_begin(recorder, &memory);
            bool is_recorded = record_all(recorder);
            RecorderNeeds needs = recorder_needs(recorder);
            if (needs.staging <= staging_size && needs.arena <= arena.size)
                return is_recorded || error_set(err, ERR_FATAL, "recording failed with room left");
            if (!grow(needs, err))
                return false;
        }
    }

    bool upload(Error *err)
    {
        return recorder_upload(recorder, nullptr, err);
    }

    bool replay(Error *err)
    {
        return recorder_replay(recorder, nullptr, err);
    }

    bool run(Error *err)
    {
        return upload(err) && replay(err) && recorder_finish(recorder, nullptr, err);
    }
};
