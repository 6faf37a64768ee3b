#include "sched/measuring.h"

#include "cpu/measure.h"
#include "planner/thumbnail.h"
#include "sched/rows.h"

bool measuring_plan(const Run *run, Output *output, Error *err)
{
    if (!(output->measures.asked & MEASURE_PHASH))
        return true;
    output->thumbnail_plan = thumbnail_plan(run->thumbnail_plans, output->plan->result, err);
    return output->thumbnail_plan != NULL;
}

void measuring_add_need(const Output *output, Footprint *need)
{
    if (output->measures.asked)
        need->bytes[FOR_SHARED_RESULT] = lane_bytes(output->plan->result);
    if (output->thumbnail_plan)
        need->bytes[FOR_OPS] = max_size(need->bytes[FOR_OPS], output->thumbnail_plan->cpu_memory);
}

bool measure_on_host(Worker *worker, Output *output, const Image *result, Error *err)
{
    Measures *measures = &output->measures;
    if (output->thumbnail_plan) {
        uint8_t thumbnail[THUMBNAIL_BYTES];
        Image from = *result, into = {thumbnail, THUMBNAIL_SIDE, output->thumbnail_plan->result};
        if (!cpu_run(worker->cpu, output->thumbnail_plan, rows_from_picture(&from),
                     rows_into_picture(&into), NULL, err))
            return false;
        measures->phash = perceptual_hash(thumbnail);
    }
    if (measures->asked & MEASURE_SUMS)
        measures->sums = sum_channels(result);
    measures->shape = result->shape;
    return true;
}

void measure_from_task(Output *output, const LaneTask *task)
{
    Measures *measures = &output->measures;
    if (task->thumbnail_plan)
        measures->phash = perceptual_hash(task->thumbnail);
    if (task->wants_sums)
        measures->sums = *task->sums;
    measures->shape = task->plan->result;
}
