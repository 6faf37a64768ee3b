#include "sched/sink.h"

#include <string.h>

#include "core/hash.h"
#include "sched/archive/member.h"
#include "sched/upkeep.h"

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
        upkeep_record(
            worker->run,
            &(RecordedWork){.entry = &output->entry,
                            .input_status = input_status,
                            .input_hash = hash_bytes(job->probe.file.data, job->probe.file.size, 0),
                            .written = written,
                            .output_hash = hash_parts(file.head, file.body)});
    return (Verdict){.status = FILE_OK};
}

static Verdict store_member(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    (void)worker, (void)output;
    return (Verdict){.status = member_store(job->item.member, file, err) ? FILE_OK : FILE_FAILED};
}

static Verdict discard(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    (void)worker, (void)job, (void)output, (void)file, (void)err;
    return (Verdict){.status = FILE_OK};
}

typedef struct {
    const char *phase;
    /* Sets `err` where the verdict is FILE_FAILED. */
    Verdict (*take)(Worker *worker, Job *job, Output *output, FileParts file, Error *err);
} Sink;

static Sink sink_for(const RunParams *params, const Output *output)
{
    if (params->archives)
        return (Sink){"write", store_member};
    if (output->target.format == &format_none)
        return (Sink){"write", discard};
    return params->mode == MODE_CHECK ? (Sink){"check", check_file} : (Sink){"write", write_file};
}

void sink_deliver(Worker *worker, Job *job, Output *output, FileParts file)
{
    Sink sink = sink_for(worker->run->params, output);
    Error err;
    Phase phase = phase_begin(worker, sink.phase, &worker->stats.write);
    Verdict verdict = sink.take(worker, job, output, file, &err);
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
