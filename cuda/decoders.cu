#include "decoders.cuh"

#include "jpeg/decode.cuh"
#include "png_decoder/decode.cuh"

const LaneDecoder *lane_decoder(CodedKind kind)
{
    return kind == CODED_JPEG ? &jpeg_lane_decoder : &png_lane_decoder;
}

bool decoders_record(Recorder *recorder, const DecodeWork *works, int count)
{
    for (int kind = CODED_NONE + 1; kind < CODED_KIND_COUNT; kind++) {
        DecodeWork of_kind[LANE_MAX_TASKS];
        int taken = 0;
        for (int i = 0; i < count; i++)
            if (works[i].input.kind == kind)
                of_kind[taken++] = works[i];
        size_t mark = recorder_mark(recorder);
        if (taken && !lane_decoder(of_kind->input.kind)->record(recorder, of_kind, taken))
            return false;
        recorder_release(recorder, mark);
    }
    return true;
}
