/* Runs a trial's cases through the CUDA kernels, as one ragged batch. */
#include <string.h>

#include "../../solo_recorder.cuh"
#include "draw.h"
#include "ops/ops.cuh"
#include "ops/records.cuh"
#include "variant.h"

namespace {

constexpr size_t GUARD_BYTES = 512; /* keeps the pixels aligned for a texture */

/* A picture on the card, in the midst of bytes that no kernel may change or depend on. */
class GuardedPicture {
    DeviceMemory memory;
    uint8_t *before = nullptr;

  public:
    Image image = {};

    /* Fills it with noise, and then with the pixels of `host` if it `is_input`. */
    bool create(const Image &host, bool is_input, Rng *rng, Error *err)
    {
        size_t stride = lane_stride(host.shape) + (size_t)draw_int(rng, 0, 2) * LANE_ROW_ALIGNMENT;
        size_t size = GUARD_BYTES + stride * host.shape.height + GUARD_BYTES;
        if (!memory.reserve(size, err))
            return false;
        image = {memory.data + GUARD_BYTES, stride, host.shape};
        before = static_cast<uint8_t *>(take(size));
        for (size_t i = 0; i < size; i++)
            before[i] = (uint8_t)draw_bits(rng);
        for (int y = 0; is_input && y < host.shape.height; y++)
            memcpy(before + GUARD_BYTES + y * stride, image_row(&host, y),
                   shape_row_bytes(host.shape));
        return memory.upload(before, size, err);
    }

    /* Copies an output's pixels to `host`, and checks that nothing changed but its rows and their
     * padding. With no `host` it is an input, and nothing at all may have changed. */
    bool collect(const Image *host, Error *err)
    {
        auto *after = static_cast<uint8_t *>(take(memory.size));
        if (!memory.download(after, memory.size, err))
            return false;
        for (int y = 0; host && y < image.shape.height; y++) {
            size_t row = GUARD_BYTES + y * image.stride;
            memcpy(image_row(host, y), after + row, shape_row_bytes(image.shape));
            memcpy(before + row, after + row, lane_stride(image.shape));
        }
        for (size_t i = 0; i < memory.size; i++)
            if (after[i] != before[i])
                return error_set(err, ERR_FATAL, "changed byte %td of an %s with stride %zu",
                                 (ptrdiff_t)(i - GUARD_BYTES), host ? "output" : "input",
                                 image.stride);
        return true;
    }
};

using RecordFunction = bool (*)(Recorder *recorder, const OpWork *works, int count);

/* Groups the works as a lane does, and reuses each group's scratch memory. */
bool record_groups(Recorder *recorder, RecordFunction record, const OpWork *works, int count)
{
    bool is_recorded[MAX_CASES] = {};
    for (int first = 0; first < count; first++) {
        OpWork group[MAX_CASES];
        int size = 0;
        for (int i = first; i < count; i++) {
            if (!is_recorded[i] && ops_share_launch(works[first].op, works[i].op)) {
                group[size++] = works[i];
                is_recorded[i] = true;
            }
        }
        size_t mark = recorder_mark(recorder);
        if (size > 0 && !record(recorder, group, size))
            return false;
        recorder_release(recorder, mark);
    }
    return true;
}

bool run_through(RecordFunction record, const Case *cases, int count, Error *err)
{
    Rng rng = {shape_pixels(cases[0].out.shape)};
    GuardedPicture inputs[MAX_CASES], outputs[MAX_CASES];
    OpWork works[MAX_CASES];
    for (int i = 0; i < count; i++) {
        if (!inputs[i].create(cases[i].in, true, &rng, err) ||
            !outputs[i].create(cases[i].out, false, &rng, err))
            return false;
        works[i] = {cases[i].op, inputs[i].image, outputs[i].image};
    }

    SoloRecorder solo;
    auto record_all = [&](Recorder *recorder) {
        return record_groups(recorder, record, works, count);
    };
    if (!solo.record(record_all, err) || !solo.run(err))
        return false;
    for (int i = 0; i < count; i++)
        if (!inputs[i].collect(nullptr, err) || !outputs[i].collect(&cases[i].out, err))
            return error_prefix(err, "picture %d of %d", i + 1, count);
    return true;
}

bool run_as_shipped(const Case *cases, int count, Error *err)
{
    return run_through(ops_record, cases, count, err);
}

bool is_warp(const Op *op)
{
    return op->kind == OP_WARP;
}

template <bool THROUGH_TEXTURES>
bool run_warp(const Case *cases, int count, Error *err)
{
    auto record = [](Recorder *recorder, const OpWork *works, int size) {
        return record_warp_reading(recorder, works, size, THROUGH_TEXTURES);
    };
    return run_through(record, cases, count, err);
}

bool is_resample(const Op *op)
{
    return op->kind == OP_RESAMPLE;
}

bool run_without_tensor_cores(const Case *cases, int count, Error *err)
{
    return run_through(record_resample_by_passes, cases, count, err);
}

} // namespace

const Variant cuda_variants[] = {
    {"cuda", nullptr, run_as_shipped},
    {"cuda-texture", is_warp, run_warp<true>},
    {"cuda-no-texture", is_warp, run_warp<false>},
    {"cuda-no-tensor-cores", is_resample, run_without_tensor_cores},
    {},
};
