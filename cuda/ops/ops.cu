/* Decides which ops share a launch, and calls each op's recorder. */
#include "ops.cuh"

#include <string.h>

#include "records.cuh"

/* An op's parameters fill the rest of it, from the start of their union. Unused bytes are 0. */
static bool same_parameters(const Op *a, const Op *b)
{
    const size_t start = offsetof(Op, table);
    return memcmp(reinterpret_cast<const uint8_t *>(a) + start,
                  reinterpret_cast<const uint8_t *>(b) + start, sizeof(Op) - start) == 0;
}

static bool same_passes(const ResampleOp &a, const ResampleOp &b)
{
    if (a.nearest || b.nearest)
        return a.nearest == b.nearest;
    return a.vertical_first == b.vertical_first && (a.x.taps > 0) == (b.x.taps > 0) &&
           (a.y.taps > 0) == (b.y.taps > 0);
}

bool ops_share_launch(const Op *a, const Op *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->in.channels != b->in.channels ||
        a->out.channels != b->out.channels)
        return false;

    switch (a->kind) {
    /* These keep their values in each picture's job, as they depend on its size or orientation.
     */
    case OP_RESAMPLE:
        return same_passes(a->resample, b->resample);
    case OP_REORIENT:
        return a->reorient.transpose == b->reorient.transpose;
    case OP_COMPOSITE:
    case OP_CANVAS:
    case OP_WARP:
        return true;
    /* Ops with equal parameters can always share a launch. */
    default:
        return same_parameters(a, b);
    }
}

bool ops_record(Recorder *recorder, const OpWork *works, int count)
{
    static constexpr decltype(&ops_record) recorders[OP_KIND_COUNT] = {
#define OP(kind, name, describe, record, traits) (record),
#include "ops/list.inc"
#undef OP
    };
    return count == 0 || recorders[works[0].op->kind](recorder, works, count);
}
