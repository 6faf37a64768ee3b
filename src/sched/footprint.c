#include "sched/footprint.h"

#include "sched/measuring.h"
#include "sched/sharing.h"
#include "sched/size_limit.h"

static Footprint item_alone(const Job *job)
{
    return (Footprint){.bytes[FOR_FILE] = item_memory(&job->item)};
}

/* It holds the picture, and the best file so far beside the encoder's. */
static void make_room_for_search(const Output *output, Footprint *need)
{
    size_t *encoder = &need->bytes[FOR_ENCODER + format_index(output->target.format)];
    *encoder = size_add(*encoder, min_size(*encoder, output->variant->max_bytes));
    need->bytes[FOR_SHARED_RESULT] = lane_bytes(output->plan->result);
}

Footprint output_need(const Run *run, const Job *job, const Output *output)
{
    Footprint need = item_alone(job);
    if (job->probe.format)
        need.bytes[FOR_DECODER + format_index(job->probe.format)] = job->probe.decode_memory;
    need.bytes[FOR_OPS] = output->plan->cpu_memory;
    if (output_awaits_analysis(output)) {
        need.bytes[FOR_OPS] = size_add(need.bytes[FOR_OPS], ANALYSIS_BYTES);
        need.bytes[output->plan->op_count ? FOR_SHARED_RESULT : FOR_SHARED_DECODE] =
            lane_bytes(output->plan->result);
        return need;
    }
    measuring_add_need(output, &need);
    size_t copies = run->params->mode == MODE_CHECK ? 2 : 1; /* for the output that is there */
    need.bytes[FOR_ENCODER + format_index(output->target.format)] =
        size_mul(encode_memory(&output->target), copies);
    if (output_seeks_quality(output))
        make_room_for_search(output, &need);
    return need;
}

bool output_fits_budget(const Run *run, const Job *job, const Output *output, Error *err)
{
    return budget_allows(&run->budget, footprint_total(output_need(run, job, output)), err);
}

static void make_room(Footprint *need, Purpose purpose, Shape shape)
{
    need->bytes[purpose] = max_size(need->bytes[purpose], lane_bytes(shape));
}

/* The whole pictures that are held so that plans can share them. */
static Footprint shared_pictures(Outputs rest)
{
    Footprint need = {0};
    while (rest.count > 0) {
        Outputs group = take_same_decode(&rest);
        if (!has_one_plan(group) || output_awaits_analysis(group.at[0]))
            make_room(&need, FOR_SHARED_DECODE, shared_shape(group));
        while (group.count > 0) {
            Outputs alike = take_same_plan(&group);
            if (alike.count > 1)
                make_room(&need, FOR_SHARED_RESULT, alike.at[0]->plan->result);
        }
    }
    return need;
}

void job_find_peak(const Run *run, Job *job)
{
    Output *storage[MAX_VARIANTS];
    job->is_tight = false;
    Outputs outputs = pending_outputs(job, storage);
    Footprint together = shared_pictures(outputs), largest = {0};
    for (int i = 0; i < outputs.count; i++) {
        Footprint alone = output_need(run, job, outputs.at[i]);
        together = footprint_union(together, alone);
        if (footprint_total(alone) > footprint_total(largest))
            largest = alone;
    }
    job->is_tight = footprint_total(together) > run->budget.limit;
    job->peak = job->is_tight ? largest : together;
}
