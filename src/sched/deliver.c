#include "sched/deliver.h"

#include <string.h>

static bool holds_at(Bytes whole, size_t offset, Bytes part)
{
    return part.size == 0 || memcmp(whole.data + offset, part.data, part.size) == 0;
}

static bool same_output(const Job *job, Bytes existing, FileParts output, bool *same, Error *err)
{
    if (job->target.format->same_picture)
        return codec_same_picture(existing, output.body, same, err);
    *same = existing.size == output.head.size + output.body.size &&
            holds_at(existing, 0, output.head) && holds_at(existing, output.head.size, output.body);
    return true;
}

static FileStatus check(Worker *worker, Job *job, FileParts output, Error *err)
{
    bool exists = false;
    bool same = false;
    if (!input_read_existing(job->entry.output, &worker->existing, &exists, err))
        return FILE_FAILED;
    if (exists && !same_output(job, buffer_bytes(&worker->existing), output, &same, err))
        return FILE_FAILED;
    if (same)
        return FILE_OK;
    job->report.error = exists ? "differs from what would be written" : "is missing";
    return FILE_DIFFERS;
}

static FileStatus write_and_record(Worker *worker, Job *job, FileParts output, Error *err)
{
    Record *record = worker->run->params->record;
    WrittenFile written = {0};
    const char *path = job->entry.output;
    OutputResult result =
        worker->run->params->output.in_place
            ? output_replace(worker->writer, path, output, &job->input_status, &job->warnings, err)
            : output_write(worker->writer, path, output, record ? &written : NULL, err);
    if (result != OUTPUT_WRITTEN)
        return result == OUTPUT_KEPT_OLD ? FILE_SKIPPED : FILE_FAILED;
    if (!record)
        return FILE_OK;
    RecordedWork work = {.entry = &job->entry,
                         .input_status = job->entry.input ? &job->input_status : NULL,
                         .input = job->probe.file,
                         .written = written,
                         .output = output};
    /* The output is good. But as with a log, the user counts on the record. */
    if (!record_add(record, &work, err)) {
        error_prefix(err, "stopped, since the --incremental record is not being kept");
        err->kind = ERR_FATAL;
        run_abort(worker->run, err);
    }
    return FILE_OK;
}

void deliver(Worker *worker, Job *job, FileParts output)
{
    for (int i = 0; i < job->output_warnings.count; i++)
        warnings_add(&job->warnings, "%s", job->output_warnings.messages[i]);
    bool checks = worker->run->params->mode == MODE_CHECK;
    Error err;
    Phase phase = phase_begin(worker, checks ? "check" : "write", &worker->stats.write);
    FileStatus status =
        checks ? check(worker, job, output, &err) : write_and_record(worker, job, output, &err);
    phase_end(phase);
    if (status == FILE_FAILED) {
        job_fail(worker, job, &err);
        return;
    }
    job->report.processed = true;
    if (status != FILE_SKIPPED)
        job->report.bytes = output.head.size + output.body.size;
    job_finish(worker, job, status);
}
