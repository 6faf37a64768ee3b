#include "cli/run.h"

#include "cli/console.h"
#include "cli/log.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "cli/stats.h"
#include "cli/usage.h"
#include "core/clock.h"

typedef struct {
    const Options *options;
    RunParams params;
    Report report;
    RunStats stats;
    WallTimes wall;
    double start;
    Error error; /* the first thing that ended the run; ERR_NONE if nothing did */
} Run;

Status run_refuse(const Error *err)
{
    console_message("%s", err->message);
    return err->kind == ERR_USAGE ? STATUS_USAGE : STATUS_FATAL;
}

static FileList *list_files(const Options *options, const Pipeline *pipeline, Error *err)
{
    /* A file for each stage, the pipeline's own, and the end mark. */
    const char *also_read[MAX_STAGES + 2] = {NULL};
    for (int i = 0; i <= MAX_STAGES && pipeline_file(pipeline, i); i++)
        also_read[i] = pipeline_file(pipeline, i);

    FileListParams params = settings_for_files(options);
    params.has_source = pipeline_has_source(pipeline);
    params.also_read = also_read;
    return file_list_build(&params, err);
}

static bool open_log_and_record(Run *run)
{
    const Options *options = run->options;
    if (option_given(options, OPTION_LOG) &&
        !log_open(option_text(options, OPTION_LOG), &run->error))
        return false;
    if (!option_given(options, OPTION_INCREMENTAL))
        return true;
    RecordParams params = settings_for_record(options, &run->params);
    run->params.record = record_open(&params, run->params.files, &run->error);
    return run->params.record != NULL;
}

static bool work(Run *run)
{
    /* Lines on standard output, or from a pipe that it feeds, would land on top of the bar. */
    bool prints_lines = run->report.lists_plans || option_is_stream(run->options, OPTION_LOG);
    Progress progress = {0};
    if (!run->report.quiet && !prints_lines)
        progress_start(&progress, &run->report.done, file_list_count(run->params.files));

    double start = clock_now();
    bool ok = sched_run(&run->params, &run->stats, &run->error);
    run->wall.work = clock_now() - start;
    progress_stop(&progress);
    return ok;
}

/* Closes everything even after a failure, and keeps the first error. */
static bool close_all(Run *run, bool ok)
{
    Error later;
    ok = record_close(run->params.record, ok ? &run->error : &later) && ok;
    ok = log_close(ok ? &run->error : &later) && ok;
    return console_flush_output(ok ? &run->error : &later) && ok;
}

/* Whether the user named anything but one file. */
static bool is_batch(const Run *run)
{
    FileEntry entry;
    if (file_list_count(run->params.files) != 1 || option_given(run->options, OPTION_FILES_FROM))
        return true;
    return file_list_entry(run->params.files, 0, &entry, &(Error){0}) && entry.walked;
}

static Status conclude(Run *run, bool ok)
{
    const FileList *files = run->params.files;
    run->wall.total = clock_now() - run->start;
    if (!ok)
        console_message("%s", run->error.message);
    if (!ok && run->report.done == 0)
        return STATUS_FATAL;
    if (file_list_found_nothing(files)) {
        report_nothing_found(files, option_given(run->options, OPTION_RECURSIVE));
        return STATUS_FAILED;
    }
    if (run->params.timed)
        stats_print(&run->stats, &run->wall);
    if (!run->report.quiet && is_batch(run))
        report_summary(&run->report, files, run->wall.total);
    return ok ? report_status(&run->report) : STATUS_FATAL;
}

static Status run_pipeline(const Options *options, Pipeline *pipeline)
{
    Run run = {.options = options, .params = settings_for_run(options), .start = clock_now()};
    run.report = (Report){
        .mode = run.params.mode,
        .quiet = option_given(options, OPTION_QUIET),
        .verbose = option_given(options, OPTION_VERBOSE),
        .logs = option_given(options, OPTION_LOG),
        .lists_plans = run.params.mode == MODE_DRY_RUN && !option_is_stream(options, OPTION_LOG),
    };
    run.params.pipeline = pipeline;
    run.params.reporter = report_reporter(&run.report);
    if (!usage_check_files(options, pipeline, &run.error) || !signals_watch(&run.error))
        return run_refuse(&run.error);
    /* A dry run has nothing to lose, so it ends quietly in `| head` as other listings do. */
    if (run.params.mode != MODE_DRY_RUN)
        signals_ignore(SIGPIPE);

    FileList *files = list_files(options, pipeline, &run.error);
    if (!files)
        return run_refuse(&run.error);
    run.params.files = files;
    run.wall.list = clock_now() - run.start;

    bool ok = open_log_and_record(&run) && work(&run);
    Status status = conclude(&run, close_all(&run, ok));
    file_list_free(files);
    return status;
}

Status run_command(const Options *options)
{
    PipelineParams params = settings_for_pipeline(options);
    Diagnostic diagnostic = {0};
    Pipeline *pipeline = pipeline_parse(options->operands[0], &params, &diagnostic);
    if (!pipeline) {
        usage_explain_pipeline(options, &diagnostic);
        return diagnostic.error.kind == ERR_MEMORY ? STATUS_FATAL : STATUS_USAGE;
    }
    Status status = run_pipeline(options, pipeline);
    pipeline_free(pipeline);
    return status;
}
