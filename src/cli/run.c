#include "cli/run.h"

#include <string.h>

#include "cli/console.h"
#include "cli/log.h"
#include "cli/operands.h"
#include "cli/progress.h"
#include "cli/pruning.h"
#include "cli/report.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "cli/stats.h"
#include "cli/summary.h"
#include "cli/usage.h"
#include "cli/variants.h"
#include "core/clock.h"
#include "files/path.h"

typedef struct {
    const Options *options;
    Variants variants;
    FileListParams listing;
    RunParams params;
    HeadStart head_start;
    Report report;
    RunStats stats;
    WallTimes wall;
    double start;
    bool is_batch; /* the user named anything but one file */
    Error fatal;   /* the latest reason why the run could not go on, or ERR_NONE */
} Command;

Status run_refuse(const Error *err)
{
    console_message("%s", err->message);
    return err->kind == ERR_USAGE ? STATUS_USAGE : STATUS_FATAL;
}

/* A log or an output that has failed fails again as it is closed, which is no news. */
static void note_fatal(Command *command, const Error *err)
{
    if (strcmp(err->message, command->fatal.message) != 0)
        console_message("%s", err->message);
    command->fatal = *err;
}

static bool may_skip_files(const Options *options)
{
    return option_given(options, OPTION_INCREMENTAL) || option_given(options, OPTION_NO_CLOBBER) ||
           option_given(options, OPTION_IN_PLACE);
}

static FileList *list_files(Command *command, Error *err)
{
    const Variants *variants = &command->variants;
    FileListParams *params = &command->listing;
    *params = settings_for_files(command->options);
    params->has_source = pipeline_has_source(variants->pipelines[0]);
    params->also_read = (const char *const *)variants->files_read.data;
    params->namings = variants->namings;
    params->variant_count = variants->count;
    command->head_start.params = &command->params;
    if (!may_skip_files(command->options))
        params->size_listener = sched_start_gpu_when_worthwhile(&command->head_start);
    return file_list_build(params, err);
}

/* Whether the user named one file by itself for one output, and which. */
static bool find_lone_file(const Command *command, FileEntry *only)
{
    const FileList *files = command->params.files;
    bool names_several =
        command->options->operand_count > 2 || option_given(command->options, OPTION_FILES_FROM);
    return !names_several && file_list_output_count(files) == 1 &&
           file_list_entry(files, 0, 0, only, &(Error){0}) && !only->walked;
}

/* Whether the file lies in `directory` or above it, as far as their spelling tells. */
static bool is_on_the_way_to(const char *file, const char *directory)
{
    if ((file[0] == '/') != (directory[0] == '/'))
        return false;
    const char *name = path_name(file);
    for (size_t length; (length = path_next_component(&file)) > 0 && file < name;) {
        if (path_next_component(&directory) != length || memcmp(file, directory, length) != 0)
            return false;
        file += length;
        directory += length;
    }
    return true;
}

static bool open_log(const Command *command, Error *err)
{
    const char *path = option_text(command->options, OPTION_LOG);
    if (!path)
        return true;
    /* The log gets no directory of its own, but may use one that the run is about to make. */
    const char *outputs = file_list_output_directory(command->params.files);
    if (outputs && command->params.mode == MODE_WRITE && is_on_the_way_to(path, outputs) &&
        !output_make_directory(path, command->params.output.sync, err))
        return false;
    return log_open(path, &command->params.output, err);
}

static bool open_record(Command *command, Error *err)
{
    if (!option_given(command->options, OPTION_INCREMENTAL))
        return true;
    RecordParams params = settings_for_record(command->options, &command->params);
    params.recipes = command->variants.recipes;
    command->params.record = record_open(&params, command->params.files, err);
    return command->params.record != NULL;
}

static void work(Command *command)
{
    Report *report = &command->report;
    /* Lines on standard output, or from a pipe that it feeds, would land on top of the bar. */
    bool prints_lines = report->lists_plans || option_is_stream(command->options, OPTION_LOG);
    Progress progress = {0};
    /* An archive counts as several pictures until the first have been seen. */
    report->expected =
        file_list_output_count(command->params.files) * (report->of_archives ? 2 : 1);
    if (!report->quiet && !prints_lines)
        progress_start(&progress, &report->done, &report->expected);

    Error err;
    double start = clock_now();
    bool ok = sched_run(&command->params, &command->stats, &err);
    command->wall.work = clock_now() - start;
    progress_stop(&progress);
    if (ok)
        return;
    /* A lone file's own message has already given the cause. */
    bool was_told = !command->is_batch && !report->logs && report->counts[FILE_FAILED];
    if (was_told)
        command->fatal = err;
    else
        note_fatal(command, &err);
}

static void prune(Command *command)
{
    Error err;
    if (option_given(command->options, OPTION_PRUNE) && command->fatal.kind == ERR_NONE &&
        !prune_outputs(&command->params, &command->report, &err))
        note_fatal(command, &err);
}

static void close_outputs(Command *command)
{
    Error err;
    if (!log_close(&err))
        note_fatal(command, &err);
    if (!console_flush_output(&err))
        note_fatal(command, &err);
    if (!record_close(command->params.record, &err))
        note_fatal(command, &err);
}

static Status conclude(Command *command)
{
    const FileList *files = command->params.files;
    bool stopped = command->fatal.kind != ERR_NONE;
    if (stopped && command->report.done == 0)
        return STATUS_FATAL;
    if (file_list_found_nothing(files)) {
        summary_print_nothing_found(&command->report, files,
                                    option_given(command->options, OPTION_ALL_FORMATS));
        return STATUS_FAILED;
    }
    command->wall.total = clock_now() - command->start;
    if (command->params.timed)
        stats_print(&command->stats, &command->wall);
    totals_print(&command->report.totals, command->params.measures);
    if ((command->is_batch || command->report.stale) && !command->report.quiet)
        summary_print(&command->report, files, command->wall.total);
    return stopped ? STATUS_FATAL : report_status(&command->report);
}

static Status run_variants(Command *command)
{
    Error err;
    if (!operands_check(command->options, command->variants.pipelines[0], &err))
        return run_refuse(&err);
    FileList *files = list_files(command, &err);
    if (!files)
        return run_refuse(&err);
    if (!usage_check_lossless(command->options, files, &err) ||
        !usage_check_labels(command->options, files, &err)) {
        file_list_free(files);
        return run_refuse(&err);
    }
    command->params.variants = command->variants.at;
    command->params.variant_count = command->variants.count;
    command->params.files = files;
    settings_keep_palette(command->options, command->variants.pipelines[0], &command->params.read);
    command->wall.list = clock_now() - command->start;

    FileEntry only;
    command->is_batch = command->report.of_archives || !find_lone_file(command, &only);
    command->report.names_rejects = !command->is_batch && !command->report.quiet;
    if (!command->report.quiet)
        usage_warn_of_idle_options(command->options, command->is_batch ? NULL : only.format);

    if (open_log(command, &err) && open_record(command, &err))
        work(command);
    else
        note_fatal(command, &err);
    prune(command);
    close_outputs(command);
    Status status = conclude(command);
    file_list_free(files);
    return status;
}

static void prepare(Command *command, const Options *options)
{
    *command =
        (Command){.options = options, .params = settings_for_run(options), .start = clock_now()};
    RunMode mode = command->params.mode;
    command->report = (Report){
        .mode = mode,
        .quiet = option_given(options, OPTION_QUIET),
        .verbose = option_given(options, OPTION_VERBOSE),
        .of_archives = option_given(options, OPTION_TAR),
        .writes_nothing = option_format(options, 0) == &format_none,
        .totals.lock = PTHREAD_MUTEX_INITIALIZER,
        .logs = option_given(options, OPTION_LOG),
        .lists_plans = mode == MODE_DRY_RUN && !option_is_stream(options, OPTION_LOG),
    };
    command->params.reporter = report_reporter(&command->report);
}

Status run_command(const Options *options)
{
    Command command;
    prepare(&command, options);
    /* A dry run has nothing to lose, so it ends quietly in `| head` as other listings do. */
    if (command.params.mode != MODE_DRY_RUN)
        signals_ignore(SIGPIPE);
    Error err;
    if (!signals_watch(&err))
        return run_refuse(&err);
    sched_start_gpu(&command.params);

    Diagnostic diagnostic;
    Status status = STATUS_USAGE;
    if (variants_make(&command.variants, options, &diagnostic))
        status = run_variants(&command);
    else if (diagnostic.error.kind == ERR_MEMORY)
        status = run_refuse(&diagnostic.error);
    else
        operands_explain_pipeline(options, &diagnostic);
    variants_free(&command.variants);
    return status;
}
