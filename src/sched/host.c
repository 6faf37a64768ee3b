#include "sched/host.h"

#include "core/clock.h"
#include "sched/decoding.h"
#include "sched/lane_pool.h"
#include "sched/measuring.h"
#include "sched/route.h"
#include "sched/rows.h"
#include "sched/sink.h"
#include "sched/size_limit.h"

/* Ops that take less than this are not worth starting threads for. */
static const double WORTH_HELP_SECONDS = 0.002;

/* Adds the time since the last lap to `total`. */
static void lap(double *mark, double *total)
{
    double now = clock_now();
    *total += now - *mark;
    *mark = now;
}

void host_encode(Worker *worker, Job *job, Output *output, const Image *pixels)
{
    Buffer kept = {0};
    Bytes file;
    Error err;
    double mark = clock_now();
    Phase phase = phase_begin(worker, "encode on the CPU", NULL);
    bool ok = encode_within_limit(worker, output, pixels, &kept, &file, &err);
    phase_end(phase);
    lap(&mark, &worker->stats.cpu.encode);
    if (ok)
        sink_deliver(worker, job, output, (FileParts){.body = file});
    else
        output_fail(worker, job, output, &err);
    buffer_free(&kept);
}

/* One run of a plan. Rows stream from the decoder and to the encoder, unless a picture is given. */
typedef struct {
    const Output *output;
    Image *from, *into;
    Bytes file; /* what the encoder gave */
} Conversion;

static bool stream(Worker *worker, Job *job, Conversion *conversion, Error *err)
{
    Codec *codec = worker->codec;
    Timings *spent = &worker->stats.cpu;
    const Plan *plan = conversion->output->plan;
    bool decodes = job->item.path && !conversion->from, encodes = !conversion->into;
    worker->stats.decodes += decodes;

    double mark = clock_now();
    if (decodes && !decode_start(codec, &job->probe, &plan->decode, &job->warnings, err))
        return false;
    lap(&mark, &spent->decode);
    if (encodes && !encode_start(codec, &conversion->output->target, err))
        return false;
    lap(&mark, &spent->encode);

    CodecRows decoder = {.codec = codec, .move_rows = decode_rows};
    CodecRows encoder = {.codec = codec, .move_rows = encode_rows};
    if (!cpu_run(worker->cpu, plan,
                 decodes ? rows_of_codec(&decoder) : rows_from_picture(conversion->from),
                 encodes ? rows_of_codec(&encoder) : rows_into_picture(conversion->into),
                 worker->run->params->timed ? spent : NULL, err))
        return false;
    lap(&mark, &worker->ops_seconds);
    worker->ops_seconds -= decoder.seconds + encoder.seconds;
    spent->decode += decoder.seconds;
    spent->encode += encoder.seconds;

    if (decodes && !decode_finish(codec, err))
        return false;
    lap(&mark, &spent->decode);
    bool ok = !encodes || encode_finish(codec, &conversion->file, err);
    lap(&mark, &spent->encode);
    return ok;
}

/* Runs the plan that the outputs share. `from` is NULL, or its input. It fills `result` if that is
 * needed whole, and otherwise streams it to the encoder, which gives `file`. */
static bool run_alike(Worker *worker, Job *job, Outputs alike, Image *from, Image *result,
                      Bytes *file, Error *err)
{
    Image unfilled = {0};
    Conversion conversion = {.output = alike.at[0], .from = from};
    bool ok = true, is_measured = alike.at[0]->measures.asked != 0;
    if (alike.count > 1 || is_measured || output_seeks_quality(alike.at[0])) {
        ok = picture_in(&worker->shared_result, alike.at[0]->plan->result, result, err);
        unfilled = *result;
        conversion.into = &unfilled;
    }
    Phase phase = phase_begin(worker, "convert on the CPU", NULL);
    ok = ok && stream(worker, job, &conversion, err);
    for (int i = 0; ok && is_measured && i < alike.count; i++)
        ok = measure_on_host(worker, alike.at[i], result, err);
    phase_end(phase);
    *file = conversion.file;
    return ok;
}

static void convert_alike(Worker *worker, Job *job, Outputs alike, Image *from)
{
    Image result = {0};
    Bytes file;
    Error err;
    if (!run_alike(worker, job, alike, from, &result, &file, &err))
        outputs_fail(worker, job, alike, &err);
    else if (!result.pixels)
        sink_deliver(worker, job, alike.at[0], (FileParts){.body = file});
    else
        for (int i = 0; i < alike.count; i++)
            host_encode(worker, job, alike.at[i], &result);
}

bool host_add_page(Worker *worker, Job *page, Output *output, Bytes *file, Error *err)
{
    if (output->plan->cpu_seconds > WORTH_HELP_SECONDS)
        crew_grow(&worker->run->crew, worker->run->jobs);
    Outputs alone = {.at = &output, .count = 1};
    bool is_decoded = decode_is_kept(worker, page, alone);
    Image decoded = is_decoded ? kept_region(worker, output->plan->decode.region) : (Image){0};
    Image result = {0};
    Codec *codec = worker->codec;
    return run_alike(worker, page, alone, is_decoded ? &decoded : NULL, &result, file, err) &&
           (!result.pixels ||
            (encode_start(codec, &output->target, err) && encode_rows(codec, &result, err) &&
             encode_finish(codec, file, err)));
}

static void convert_sharing_decode(Worker *worker, Job *job, Outputs group)
{
    Error err;
    if (!decode_and_keep(worker, job, group, &err)) {
        outputs_fail(worker, job, group, &err);
        return;
    }
    while (group.count > 0) {
        Outputs alike = take_same_plan(&group);
        Image part = kept_region(worker, alike.at[0]->plan->decode.region);
        convert_alike(worker, job, alike, &part);
    }
}

bool host_run_to_picture(Worker *worker, Job *job, Output *output, Image *result, Error *err)
{
    const Plan *plan = output->plan;
    Image decoded, unfilled;
    Conversion conversion = {.output = output, .into = &unfilled};
    if (job->item.path && (plan->op_count == 0 || !job->is_tight)) {
        if (!decode_and_keep(worker, job, (Outputs){.at = &output, .count = 1}, err))
            return false;
        *result = decoded = kept_region(worker, plan->decode.region);
        conversion.from = &decoded;
    }
    if (plan->op_count == 0)
        return true;
    if (!picture_in(&worker->shared_result, plan->result, result, err))
        return false;
    unfilled = *result;
    return stream(worker, job, &conversion, err);
}

/* The worker's time so far in the steps that a lane would take over from this job. */
static double movable_seconds(const Worker *worker, const Cost *cost)
{
    const Timings *spent = &worker->stats.cpu;
    return worker->ops_seconds + (cost->moves_decoding ? spent->decode : 0) +
           (cost->moves_encoding ? spent->encode : 0);
}

void host_convert(Worker *worker, Job *job)
{
    Run *run = worker->run;
    if (!job_goes_on(worker, job))
        return;
    if (job->cost.ops > WORTH_HELP_SECONDS)
        crew_grow(&run->crew, run->jobs);

    Output *storage[MAX_VARIANTS];
    Outputs rest = pending_outputs(job, storage);
    for (int i = 0; i < rest.count; i++)
        rest.at[i]->route = route_on_cpu(NULL);
    bool is_timed_whole = worker->kept.probe != &job->probe; /* no analysis has decoded it */
    double before = movable_seconds(worker, &job->cost);
    if (job->is_tight)
        worker_free_scratch(worker);
    while (rest.count > 0) {
        Outputs group = take_same_decode(&rest);
        if (has_one_plan(group) && !decode_is_kept(worker, job, group))
            convert_alike(worker, job, group, NULL);
        else
            convert_sharing_decode(worker, job, group);
        if (job->is_tight)
            worker_free_scratch(worker);
    }
    if (is_timed_whole && run->may_use_gpu && lane_pool_state() == GPU_ASLEEP &&
        cost_favours_gpu(&job->cost))
        forecast_correct(&run->forecast, job->cost.movable,
                         movable_seconds(worker, &job->cost) - before);
}
