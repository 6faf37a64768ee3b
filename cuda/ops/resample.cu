/* Picks the kernels for a resampling. */
#include "resample.cuh"

#include "records.cuh"
#include "resample_tensor.cuh"

bool record_resample_by_passes(Recorder *recorder, const OpWork *works, int count)
{
    const ResampleOp &op = works[0].op->resample;
    if (op.nearest || (op.x.taps == 0 && op.y.taps == 0))
        return record_nearest(recorder, works, count);
    if (has_alpha(works[0].in.shape.channels))
        return record_premultiplied_resample(recorder, works, count);
    return record_opaque_resample<MemorySource>(recorder, works, count);
}

bool record_resample(Recorder *recorder, const OpWork *works, int count)
{
    TensorWorks taken;
    OpWork rest[LANE_MAX_TASKS];
    int rest_count = 0;
    for (const OpWork *work = works; work < works + count; work++)
        if (!tensor_works_add(&taken, recorder, *work))
            rest[rest_count++] = *work;
    return (!taken.count || record_tensor_resample(recorder, taken)) &&
           (!rest_count || record_resample_by_passes(recorder, rest, rest_count));
}
