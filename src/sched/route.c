#include "sched/route.h"

#include "codec/format.h"
#include "sched/sharing.h"
#include "sched/size_limit.h"

bool route_may_decode_on_gpu(const ImageFormat *format)
{
    return format && format->decoder->describe;
}

Route route_on_cpu(const char *reason)
{
    return (Route){.reason = reason};
}

/* NULL if a lane can decode the picture. */
static const char *why_host_decodes(const Probe *probe)
{
    if (!probe->format)
        return "there is nothing to decode";
    if (!route_may_decode_on_gpu(probe->format))
        return "the GPU decodes only JPEG and PNG";
    if (decode_describe(probe).kind != CODED_NONE)
        return NULL;
    return probe->format == &format_jpeg ? "the GPU does not decode this kind of JPEG"
                                         : "the GPU does not decode this kind of PNG";
}

static Route route_on_lane(const Probe *probe, const Output *output)
{
    Route route = {.filters_on_gpu = true, .reason = why_host_decodes(probe)};
    if (!output_awaits_analysis(output) && !output_seeks_quality(output))
        route.encoding = encode_describe(&output->target);
    route.decodes_on_gpu = route.reason == NULL;
    if (route.decodes_on_gpu && !route_encodes_on_gpu(&route))
        route.reason = output_seeks_quality(output) ? "the CPU finds the quality for --max-bytes"
                                                    : "the GPU does not write this encoding";
    return route;
}

/* Work that outputs share is counted once. */
static Cost estimate(const Job *job, Outputs rest)
{
    Cost cost = cost_of_file(&job->probe);
    while (rest.count > 0) {
        Outputs group = take_same_decode(&rest);
        cost_add_decoding(&cost, &job->probe, shared_shape(group),
                          group.at[0]->route.decodes_on_gpu);
        for (int i = 0; i < group.count; i++) {
            const Output *output = group.at[i];
            if (i == 0 || output->plan != group.at[i - 1]->plan)
                cost_add_ops(&cost, output->plan);
            if (output_awaits_analysis(output))
                cost_add_download(&cost, output->plan->result);
            else
                cost_add_encoding(&cost, &output->target, route_encodes_on_gpu(&output->route));
        }
    }
    return cost;
}

static bool lane_has_work(Outputs outputs)
{
    for (int i = 0; i < outputs.count; i++)
        if (outputs.at[i]->plan->op_count > 0 || route_encodes_on_gpu(&outputs.at[i]->route))
            return true;
    return false;
}

/* NULL if the job should go to a lane. Its outputs stay together, since they share its bytes. */
static const char *why_all_on_cpu(const Job *job, Outputs outputs, const RunParams *params)
{
    if (params->backend == BACKEND_CPU)
        return "-b cpu was given";
    if (output_keeps_pages(outputs.at[0]))
        return "its pages are done in turn";
    if (job->avoids_lane || job->is_tight)
        return "there is too little memory to use the GPU";
    if (outputs.at[0]->route.decodes_on_gpu)
        return NULL;
    if (!lane_has_work(outputs))
        return "there is nothing that the GPU could do";
    bool pays = params->backend == BACKEND_CUDA || cost_favours_gpu(&job->cost);
    return pays ? NULL : "copying to the GPU would take longer than the work";
}

bool route_job(Job *job, const RunParams *params)
{
    Output *storage[MAX_VARIANTS];
    Outputs outputs = pending_outputs(job, storage);
    for (int i = 0; i < outputs.count; i++)
        outputs.at[i]->route = route_on_lane(&job->probe, outputs.at[i]);
    job->cost = estimate(job, outputs);

    const char *reason = why_all_on_cpu(job, outputs, params);
    for (int i = 0; reason && i < outputs.count; i++)
        outputs.at[i]->route = route_on_cpu(reason);
    return reason == NULL;
}
