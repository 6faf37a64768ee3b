#include "cli/pruning.h"

#include "cli/console.h"
#include "files/record/prune.h"

static bool hear(void *context, const char *path, PruneOutcome outcome, const char *cause,
                 Error *err)
{
    Report *report = context;
    FileReport file = {.output = path, .format = format_of_suffix(path_suffix(path))};
    switch (outcome) {
    case PRUNE_DONE:
        file.status = report->mode == MODE_CHECK ? FILE_DIFFERS : FILE_PRUNED;
        file.error = report->mode == MODE_CHECK ? "is no longer made, and would be pruned" : NULL;
        return report_stale_output(report, &file, err);
    case PRUNE_FAILED:
        file.status = FILE_FAILED;
        file.error = cause;
        return report_stale_output(report, &file, err);
    case PRUNE_KEPT_CHANGED:
        cause = "it is no longer made, but has changed since it was written, so it is not pruned";
        break;
    case PRUNE_KEPT_INPUT:
        cause = "an earlier run wrote it, but this one took it as an input; to have it pruned, "
                "--exclude it";
        break;
    }
    if (!report->quiet)
        console_message("%s: warning: %s", path, cause);
    return true;
}

static bool hold_back(const Report *report, const char *subject, const char *reason)
{
    if (!report->quiet)
        console_message("warning: nothing is pruned, since %s %s", subject, reason);
    return true;
}

bool prune_outputs(const RunParams *params, Report *report, Error *err)
{
    const FileList *files = params->files;
    if (file_list_count_in_all_shards(files) == 0)
        return hold_back(report, "no input", "was found");
    if (file_list_gap(files))
        return hold_back(report, file_list_gap(files), "could not be read");
    if (params->fail_fast && report_status(report) == STATUS_FAILED)
        return hold_back(report, "a failure", "stopped the run");
    return record_prune(params->record, hear, report, err);
}
