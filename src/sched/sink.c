#include "sched/sink.h"

#include <string.h>

#include "files/path.h"

bool sink_has_already(const RunParams *params, Output *output)
{
    const FileEntry *entry = &output->entry;
    if (entry->listing_errno != 0 || path_is_standard(entry->output))
        return false;
    return (params->output.no_clobber && output_exists(entry->output, &output->warnings)) ||
           (params->record && record_is_current(params->record, entry));
}

static bool holds_at(Bytes whole, size_t offset, Bytes part)
{
    return part.size == 0 || memcmp(whole.data + offset, part.data, part.size) == 0;
}

static bool same_file(Bytes existing, FileParts file, bool *same, Error *err)
{
    if (file.head.size == 0)
        return codec_same_picture(existing, file.body, same, err);
    *same = existing.size == file.head.size + file.body.size && holds_at(existing, 0, file.head) &&
            holds_at(existing, file.head.size, file.body);
    return true;
}

static Verdict check_file(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    (void)job;
    bool exists = false;
    bool same = false;
    if (!input_read_existing(output->entry.output, &worker->existing, &exists, err) ||
        (exists && !same_file(buffer_bytes(&worker->existing), file, &same, err)))
        return (Verdict){.status = FILE_FAILED};
    if (same)
        return (Verdict){.status = FILE_OK};
    return (Verdict){.status = FILE_DIFFERS,
                     .error = exists ? "differs from what would be written" : "is missing"};
}

/* The output is good even if this fails. But as with a log, the user counts on the record. */
static void add_to_record(Run *run, const RecordedWork *work)
{
    Error err;
    if (record_add(run->params->record, work, &err))
        return;
    error_prefix(&err, "stopped, since the --incremental record is not being kept");
    err.kind = ERR_FATAL;
    run_abort(run, &err);
}

static Verdict write_file(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    const RunParams *params = worker->run->params;
    const struct stat *input_status = job->item.path ? &job->item.input.status : NULL;
    WrittenFile written = {0};
    const char *path = output->entry.output;
    OutputResult result =
        params->output.in_place
            ? output_replace(worker->writer, path, file, input_status, &output->warnings, err)
            : output_write(worker->writer, path, file, params->record ? &written : NULL, err);
    if (result != OUTPUT_WRITTEN)
        return (Verdict){.status = result == OUTPUT_KEPT_OLD ? FILE_SKIPPED : FILE_FAILED};
    if (params->record)
        add_to_record(worker->run, &(RecordedWork){.entry = &output->entry,
                                                   .input_status = input_status,
                                                   .input = job->probe.file,
                                                   .written = written,
                                                   .output = file});
    return (Verdict){.status = FILE_OK};
}

typedef struct {
    const char *phase;
    /* Sets `err` where the verdict is FILE_FAILED. */
    Verdict (*take)(Worker *worker, Job *job, Output *output, FileParts file, Error *err);
} Sink;

static const Sink sinks[] = {
    [MODE_WRITE] = {"write", write_file},
    [MODE_CHECK] = {"check", check_file},
};

void sink_deliver(Worker *worker, Job *job, Output *output, FileParts file)
{
    const Sink *sink = &sinks[worker->run->params->mode];
    Error err;
    Phase phase = phase_begin(worker, sink->phase, &worker->stats.write);
    Verdict verdict = sink->take(worker, job, output, file, &err);
    phase_end(phase);
    if (verdict.status == FILE_FAILED) {
        output_fail(worker, job, output, &err);
        return;
    }
    verdict.was_made = true;
    if (verdict.status != FILE_SKIPPED)
        verdict.bytes = file.head.size + file.body.size;
    output_finish(worker, job, output, verdict);
}
