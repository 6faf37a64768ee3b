#include "sched/upkeep.h"

#include "files/path.h"

bool upkeep_skips(const RunParams *params, const FileEntry *entry, FileMark *input_seen,
                  OutputSize *size, Warnings *warnings)
{
    if (entry->listing_errno != 0 || path_is_standard(entry->output))
        return false;
    return (params->output.no_clobber && output_exists(entry->output, warnings)) ||
           (params->record && record_is_current(params->record, entry, input_seen, size));
}

/* The output is good even if this fails. But as with a log, the user counts on the record. */
void upkeep_record(Run *run, const RecordedWork *work)
{
    Error err;
    if (record_add(run->params->record, work, &err))
        return;
    error_prefix(&err, "stopped, since the --incremental record is not being kept");
    err.kind = ERR_FATAL;
    run_abort(run, &err);
}
