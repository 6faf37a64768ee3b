/* The parts of the op benchmark. */
#pragma once

#include <algorithm>

#include "core/buffer.h"
#include "ops/ops.cuh"
#include "pipeline/pipeline.h"
#include "solo_recorder.cuh"

/* One row of the table. */
struct Case {
    const char *pipeline; /* has to plan as one op; or "--srgb", for a conversion from Adobe RGB */
    Shape shape;
    bool is_ragged = false; /* each picture is a little wider or taller than the last */
};

/* Noise, the same on the host and on the card, and room for outputs. */
struct Pool {
    size_t size = 0;
    uint8_t *noise = nullptr;
    DeviceMemory inputs, outputs;

    ~Pool();
    bool create(size_t bytes, Error *err);
};

/* A case's batch: as many pictures as fit the pool. */
class Workload {
    Buffer profile = {};
    Pipeline *pipeline = nullptr;
    const Plan *plans[LANE_MAX_TASKS] = {};

  public:
    OpWork works[LANE_MAX_TASKS] = {};
    int count = 0;

    ~Workload();
    bool create(const Case &wanted, const Pool &pool, Error *err);
    /* Compares the first and the last output with the CPU's. */
    bool check(const Pool &pool, Error *err) const;
    /* Read and written. */
    double bytes() const;
};

/* Warms up, and gives the median time that what start() puts on the default stream takes. */
template <class Start>
bool time_on_card(Start start, double *seconds, Error *err)
{
    constexpr int RUNS = 5;
    cudaEvent_t events[RUNS + 1] = {};
    bool ok = true;
    for (cudaEvent_t &event : events)
        ok = ok && cuda_ok(cudaEventCreate(&event), "creating an event", err);
    for (cudaEvent_t event : events)
        ok = ok && start() && cuda_ok(cudaEventRecord(event, nullptr), "recording an event", err);
    ok = ok && cuda_ok(cudaDeviceSynchronize(), "running a benchmark", err);

    float milliseconds[RUNS] = {};
    for (int i = 0; i < RUNS; i++)
        ok = ok && cuda_ok(cudaEventElapsedTime(&milliseconds[i], events[i], events[i + 1]),
                           "reading a time", err);
    for (cudaEvent_t event : events)
        if (event)
            release_quietly(cudaEventDestroy(event));
    std::sort(milliseconds, milliseconds + RUNS);
    *seconds = 1e-3 * milliseconds[RUNS / 2];
    return ok;
}

/* The resampling kernels, reading through textures. For pictures without alpha. */
bool record_resample_through_textures(Recorder *recorder, const OpWork *works, int count);

/* The time of NPP's counterpart. It stays 0 if there is none, or the build has no NPP. */
bool time_npp(const Workload &workload, double *seconds, Error *err);
