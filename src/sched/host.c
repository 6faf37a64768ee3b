#include "sched/host.h"

#include "core/clock.h"
#include "sched/deliver.h"
#include "sched/lane_pool.h"

/* Ops that take less than this are not worth starting threads for. */
static const double WORTH_HELP_SECONDS = 0.002;

/* One direction of a codec, and the time spent in it. */
typedef struct {
    Codec *codec;
    bool (*move_rows)(Codec *codec, const Image *rows, Error *err);
    double seconds;
} TimedRows;

static bool transfer(void *context, const Image *rows, Error *err)
{
    TimedRows *timed = context;
    double began = clock_now();
    bool ok = timed->move_rows(timed->codec, rows, err);
    timed->seconds += clock_now() - began;
    return ok;
}

/* Adds the time since the last lap to `total`. */
static void lap(double *mark, double *total)
{
    double now = clock_now();
    *total += now - *mark;
    *mark = now;
}

typedef struct {
    double decode, ops, encode;
} Spent;

static bool stream(Worker *worker, Job *job, Bytes *file, Spent *spent, Error *err)
{
    Codec *codec = worker->codec;
    bool decodes = job->entry.input != NULL;
    double mark = clock_now();
    if (decodes && !decode_start(codec, &job->probe, &job->plan->decode, &job->warnings, err))
        return false;
    lap(&mark, &spent->decode);
    if (!encode_start(codec, &job->target, err))
        return false;
    lap(&mark, &spent->encode);

    TimedRows source = {.codec = codec, .move_rows = decode_rows};
    TimedRows sink = {.codec = codec, .move_rows = encode_rows};
    Timings *timings = worker->run->params->timed ? &worker->stats.cpu : NULL;
    if (!cpu_run(worker->cpu, job->plan, (RowStream){transfer, &source},
                 (RowStream){transfer, &sink}, timings, err))
        return false;
    lap(&mark, &spent->ops);
    spent->ops -= source.seconds + sink.seconds;
    spent->decode += source.seconds;
    spent->encode += sink.seconds;

    if (decodes && !decode_finish(codec, err))
        return false;
    lap(&mark, &spent->decode);
    bool ok = encode_finish(codec, file, err);
    lap(&mark, &spent->encode);
    return ok;
}

static void correct_forecast(Run *run, const Job *job, const Spent *spent)
{
    if (!run->may_use_gpu || lane_pool_state() != GPU_ASLEEP || !cost_favours_gpu(&job->cost))
        return;
    double movable = spent->ops;
    if (job->decodes_on_gpu)
        movable += spent->decode;
    if (job->codes_on_gpu)
        movable += spent->encode;
    forecast_correct(&run->forecast, job->cost.movable, movable);
}

void host_convert(Worker *worker, Job *job)
{
    Run *run = worker->run;
    if (!run_wants(run, job->index)) {
        job_drop(job);
        return;
    }
    if (job->cost.ops > WORTH_HELP_SECONDS)
        crew_grow(&run->crew, run->jobs);

    Bytes file;
    Spent spent = {0};
    Error err;
    Phase phase = phase_begin(worker, "convert on the CPU", NULL);
    bool ok = stream(worker, job, &file, &spent, &err);
    phase_end(phase);
    worker->stats.cpu.decode += spent.decode;
    worker->stats.cpu.encode += spent.encode;
    if (!ok) {
        job_fail(worker, job, &err);
        return;
    }
    correct_forecast(run, job, &spent);
    deliver(worker, job, (FileParts){.body = file});
}

bool host_decode(Worker *worker, Job *job, const Image *pixels, Error *err)
{
    Codec *codec = worker->codec;
    Phase phase = phase_begin(worker, "decode on the CPU", &worker->stats.cpu.decode);
    bool ok = decode_start(codec, &job->probe, &job->plan->decode, &job->warnings, err) &&
              decode_rows(codec, pixels, err) && decode_finish(codec, err);
    phase_end(phase);
    return ok;
}

bool host_encode(Worker *worker, const Job *job, const Image *pixels, Bytes *file, Error *err)
{
    Codec *codec = worker->codec;
    Phase phase = phase_begin(worker, "encode on the CPU", &worker->stats.cpu.encode);
    bool ok = encode_start(codec, &job->target, err) && encode_rows(codec, pixels, err) &&
              encode_finish(codec, file, err);
    phase_end(phase);
    return ok;
}
