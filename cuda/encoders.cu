#include "encoders.cuh"

#include "jpeg/encode.cuh"
#include "jpeg_optimal/encode.cuh"
#include "png/encode.cuh"

const LaneEncoder *lane_encoder(EncodingKind kind)
{
    switch (kind) {
    case ENCODING_BASELINE_JPEG:
        return &baseline_jpeg_encoder;
    case ENCODING_OPTIMISED_JPEG:
    case ENCODING_PROGRESSIVE_JPEG:
        return &optimal_jpeg_encoder;
    case ENCODING_PNG:
    case ENCODING_BILEVEL_PNG:
        return &png_lane_encoder;
    default:
        return nullptr;
    }
}

size_t encoders_largest_size(const EncodeWork *works, int count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        auto *largest_size = lane_encoder(works[i].encoding.kind)->largest_size;
        total = size_add(total, largest_size ? largest_size(works[i].in.shape) : SIZE_MAX);
    }
    return total;
}

bool encoders_record(Recorder *recorder, const EncodeWork *works, int count, uint8_t *coded,
                     size_t capacity)
{
    CodedRun run = {};
    run.bytes = coded;
    run.capacity = capacity;
    bool is_recorded[ENCODING_KIND_COUNT] = {};
    for (int first = 0; first < count; first++) {
        EncodingKind kind = works[first].encoding.kind;
        if (is_recorded[kind])
            continue;
        is_recorded[kind] = true;
        EncodeWork of_kind[LANE_MAX_TASKS];
        int taken = 0;
        for (int i = first; i < count; i++)
            if (works[i].encoding.kind == kind)
                of_kind[taken++] = works[i];
        size_t mark = recorder_mark(recorder);
        if (!lane_encoder(kind)->record(recorder, of_kind, taken, run))
            return false;
        recorder_release(recorder, mark);
        run.start = &of_kind[taken - 1].span->end;
    }
    return true;
}
