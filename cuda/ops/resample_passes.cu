/* What each pass of a resampling reads and writes. */
#include "resample_passes.cuh"

bool share_axis(Recorder *recorder, const ResampleAxis &axis, int outputs, ResampleAxis *shared)
{
    *shared = {axis.taps, nullptr, nullptr, 0};
    if (axis.taps == 0)
        return true;
    size_t weight_count = axis.weights ? size_mul(outputs, axis.taps) : 0;
    if (axis.serial) {
        size_t size = size_mul(size_add(outputs, weight_count), sizeof(int32_t));
        shared->first =
            static_cast<const int32_t *>(recorder_keep(recorder, axis.serial, axis.first, size));
        shared->weights = shared->first && axis.weights ? shared->first + outputs : nullptr;
    } else {
        shared->first = recorder_share(recorder, axis.first, outputs);
        if (axis.weights)
            shared->weights = recorder_share(recorder, axis.weights, weight_count);
    }
    return shared->first && (shared->weights || !axis.weights);
}

static Image take_between(Recorder *recorder, Shape shape, int sample_bytes)
{
    Image image =
        recorder_take_image(recorder, {shape.width, shape.height, shape.channels * sample_bytes});
    image.shape = shape;
    return image;
}

bool plan_pass(Recorder *recorder, const OpWork &work, Pass pass, int sample_bytes, PassJob *job)
{
    const ResampleOp &op = work.op->resample;
    Shape out = work.out.shape;
    if (!pass.is_first) {
        job->in = job->out;
        job->out = work.out;
        job->first_row = -job->first_row;
    } else if (pass.is_last) {
        job->in = work.in;
        job->out = work.out;
        job->first_row = 0;
    } else {
        /* Going across first, only the rows that the second pass will read are made. */
        Shape between = {work.in.shape.width, out.height, out.channels};
        job->first_row = pass.is_down ? 0 : op.y.first[0];
        if (!pass.is_down) {
            int end = op.y.first[out.height - 1] + op.y.taps;
            between = {out.width, end - job->first_row, out.channels};
        }
        job->in = work.in;
        job->out = take_between(recorder, between, sample_bytes);
    }
    return pass.is_down ? share_axis(recorder, op.y, out.height, &job->axis)
                        : share_axis(recorder, op.x, out.width, &job->axis);
}
