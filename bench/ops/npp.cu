/* NPP's counterparts of the ops. Their pixels differ from ours, so they are timed and not checked.
 * NPP takes a picture a call; the calls are spread over several streams, so that they overlap. */
#include <npp.h>

#include "bench.cuh"

namespace {

constexpr int STREAMS = 8;
constexpr int MAX_GAUSS_SIZE = 15;

/* One picture's call. */
struct Call {
    const Op *op;
    const Npp8u *in;
    Npp8u *out, *scratch;
    int in_step, out_step;
    NppiSize in_size, out_size;
    NppStreamContext context;
};

#define NPP_FOR(call, name) ((call).op->in.channels == 1 ? name##_8u_C1R_Ctx : name##_8u_C3R_Ctx)

NppStatus gauss(const Call &call)
{
    const NppiMaskSize masks[] = {
        NPP_MASK_SIZE_3_X_3,   NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,  NPP_MASK_SIZE_9_X_9,
        NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13, NPP_MASK_SIZE_15_X_15};
    return NPP_FOR(call, nppiFilterGaussBorder)(
        call.in, call.in_step, call.in_size, {0, 0}, call.out, call.out_step, call.out_size,
        masks[call.op->separable.size / 2 - 1], NPP_BORDER_REPLICATE, call.context);
}

NppStatus box(const Call &call)
{
    NppiSize mask = {call.op->box.size_x, call.op->box.size_y};
    return NPP_FOR(call, nppiFilterBoxBorder)(
        call.in, call.in_step, call.in_size, {0, 0}, call.out, call.out_step, call.out_size, mask,
        {mask.width / 2, mask.height / 2}, NPP_BORDER_REPLICATE, call.context);
}

/* NPP's way for large boxes. */
NppStatus advanced_box(const Call &call)
{
    NppiSize mask = {call.op->box.size_x, call.op->box.size_y};
    return NPP_FOR(call, nppiFilterBoxBorderAdvanced)(
        call.in, call.in_step, call.in_size, {0, 0}, call.out, call.out_step, call.out_size, mask,
        {mask.width / 2, mask.height / 2}, NPP_BORDER_REPLICATE, call.scratch, call.context);
}

/* The pixels whose windows need no border. */
NppiSize median_region(const Call &call)
{
    int size = call.op->median.size;
    return {call.out_size.width - size + 1, call.out_size.height - size + 1};
}

NppStatus median(const Call &call)
{
    int size = call.op->median.size;
    return NPP_FOR(call, nppiFilterMedian)(call.in, call.in_step, call.out, call.out_step,
                                           median_region(call), {size, size}, {0, 0}, call.scratch,
                                           call.context);
}

NppStatus resize(const Call &call)
{
    NppiRect from = {0, 0, call.in_size.width, call.in_size.height};
    NppiRect to = {0, 0, call.out_size.width, call.out_size.height};
    return NPP_FOR(call, nppiResize)(call.in, call.in_step, call.in_size, from, call.out,
                                     call.out_step, call.out_size, to, NPPI_INTER_LANCZOS,
                                     call.context);
}

NppStatus transpose(const Call &call)
{
    return NPP_FOR(call, nppiTranspose)(call.in, call.in_step, call.out, call.out_step,
                                        call.in_size, call.context);
}

using Counterpart = NppStatus (*)(const Call &call);

/* Where there are two, the faster counts. */
struct Counterparts {
    Counterpart ways[2];
};

Counterparts counterparts_of(const Op &op)
{
    constexpr int MAX_PLAIN_BOX = 31; /* beyond it only the advanced box stands a chance */
    if (has_alpha(op.in.channels))
        return {};
    if (op.kind == OP_SEPARABLE && op.separable.size <= MAX_GAUSS_SIZE && !op.separable.sharpen)
        return {{gauss}};
    if (op.kind == OP_BOX)
        return {{advanced_box, op.box.size_x <= MAX_PLAIN_BOX ? box : nullptr}};
    if (op.kind == OP_MEDIAN)
        return {{median}};
    if (op.kind == OP_RESAMPLE)
        return {{resize}};
    if (op.kind == OP_REORIENT && op.reorient.transpose)
        return {{transpose}};
    return {};
}

bool npp_ok(NppStatus status, Error *err)
{
    return status >= NPP_SUCCESS || error_set(err, ERR_DEVICE, "NPP failed with status %d", status);
}

Call call_for(const OpWork &work, const NppStreamContext &context, Npp8u *scratch)
{
    Shape in = work.in.shape, out = work.out.shape;
    return {work.op,
            work.in.pixels,
            work.out.pixels,
            scratch,
            (int)work.in.stride,
            (int)work.out.stride,
            {in.width, in.height},
            {out.width, out.height},
            context};
}

bool reserve_scratch(const Call &call, DeviceMemory *scratch, Error *err)
{
    int box_size = 0;
    Npp32u median_size = 0;
    NppStatus status = NPP_SUCCESS;
    if (call.op->kind == OP_BOX) {
        status = nppiFilterBoxBorderAdvancedGetDeviceBufferSize(call.out_size, call.op->in.channels,
                                                                &box_size);
    } else if (call.op->kind == OP_MEDIAN) {
        NppiSize mask = {call.op->median.size, call.op->median.size};
        status = NPP_FOR(call, nppiFilterMedianGetBufferSize)(median_region(call), mask,
                                                              &median_size, call.context);
    }
    return npp_ok(status, err) && scratch->reserve(max_size(box_size, median_size), err);
}

/* They are blocking streams, so events on the default stream enclose their work. */
struct Streams {
    NppStreamContext contexts[STREAMS] = {};
    DeviceMemory scratch[STREAMS];

    ~Streams()
    {
        for (const NppStreamContext &context : contexts)
            if (context.hStream)
                release_quietly(cudaStreamDestroy(context.hStream));
    }

    bool create(const OpWork &work, Error *err)
    {
        cudaDeviceProp card = {};
        if (!cuda_ok(cudaGetDeviceProperties(&card, 0), "asking about the card", err))
            return false;
        for (int i = 0; i < STREAMS; i++) {
            NppStreamContext &context = contexts[i];
            context.nMultiProcessorCount = card.multiProcessorCount;
            context.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
            context.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
            context.nSharedMemPerBlock = card.sharedMemPerBlock;
            context.nCudaDevAttrComputeCapabilityMajor = card.major;
            context.nCudaDevAttrComputeCapabilityMinor = card.minor;
            if (!cuda_ok(cudaStreamCreate(&context.hStream), "creating a stream", err) ||
                !reserve_scratch(call_for(work, context, nullptr), &scratch[i], err))
                return false;
        }
        return true;
    }

    bool start(Counterpart counterpart, const Workload &workload, Error *err) const
    {
        for (int i = 0; i < workload.count; i++) {
            Call call =
                call_for(workload.works[i], contexts[i % STREAMS], scratch[i % STREAMS].data);
            if (!npp_ok(counterpart(call), err))
                return false;
        }
        return true;
    }
};

} // namespace

bool time_npp(const Workload &workload, double *seconds, Error *err)
{
    *seconds = 0;
    for (Counterpart counterpart : counterparts_of(*workload.works[0].op).ways) {
        if (!counterpart)
            continue;
        Streams streams;
        double taken = 0;
        if (!streams.create(workload.works[0], err) ||
            !time_on_card([&] { return streams.start(counterpart, workload, err); }, &taken, err))
            return false;
        if (*seconds == 0 || taken < *seconds)
            *seconds = taken;
    }
    return true;
}
