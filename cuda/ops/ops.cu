/* Which ops share a launch, and who records it. */
#include <string.h>

#include "records.cuh"

template <class T>
static bool same_bytes(const T &a, const T &b)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): padding is 0
    return memcmp(&a, &b, sizeof(T)) == 0;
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
    /* These have their constants as kernel parameters. */
    case OP_TABLE:
        return same_bytes(a->table, b->table);
    case OP_MATRIX:
        return same_bytes(a->matrix, b->matrix);
    case OP_LEVELS:
        return same_bytes(a->levels, b->levels);
    case OP_FLATTEN:
        return same_bytes(a->flatten, b->flatten);
    case OP_SEPARABLE:
        return same_bytes(a->separable, b->separable);
    case OP_BOX:
        return same_bytes(a->box, b->box);
    case OP_STENCIL:
        return same_bytes(a->stencil, b->stencil);
    case OP_MEDIAN:
        return same_bytes(a->median, b->median);
    case OP_DIFFUSE:
        return same_bytes(a->diffuse, b->diffuse);
    case OP_SPHERES:
        return a->spheres.scene == b->spheres.scene;
    /* These have them in each picture's job, since they depend on its size or its orientation. */
    case OP_RESAMPLE:
        return same_passes(a->resample, b->resample);
    case OP_REORIENT:
        return a->reorient.transpose == b->reorient.transpose;
    case OP_COMPOSITE:
    case OP_CANVAS:
    case OP_WARP:
        return true;
    case OP_KIND_COUNT:
        break;
    }
    return false;
}

bool ops_record(Batch *batch, const OpWork *works, int count)
{
    if (count == 0)
        return true;
    switch (works[0].op->kind) {
    case OP_TABLE:
        return record_table(batch, works, count);
    case OP_MATRIX:
        return record_matrix(batch, works, count);
    case OP_LEVELS:
        return record_levels(batch, works, count);
    case OP_FLATTEN:
        return record_flatten(batch, works, count);
    case OP_COMPOSITE:
        return record_composite(batch, works, count);
    case OP_SEPARABLE:
        return record_separable(batch, works, count);
    case OP_BOX:
        return record_box(batch, works, count);
    case OP_STENCIL:
        return record_stencil(batch, works, count);
    case OP_MEDIAN:
        return record_median(batch, works, count);
    case OP_DIFFUSE:
        return record_diffuse(batch, works, count);
    case OP_RESAMPLE:
        return record_resample(batch, works, count);
    case OP_REORIENT:
        return record_reorient(batch, works, count);
    case OP_CANVAS:
        return record_canvas(batch, works, count);
    case OP_WARP:
        return record_warp(batch, works, count);
    case OP_SPHERES:
        return record_spheres(batch, works, count);
    case OP_KIND_COUNT:
        break;
    }
    return false;
}
