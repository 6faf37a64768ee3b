#include "sched/sink.h"

#include <string.h>

#include "core/hash.h"
#include "sched/archive/member.h"
#include "sched/size_limit.h"
#include "sched/upkeep.h"

static bool holds_at(Bytes whole, size_t offset, Bytes part)
{
    return part.size == 0 || memcmp(whole.data + offset, part.data, part.size) == 0;
}

static bool same_file(const Job *job, Bytes existing, FileParts file, bool *same, Error *err)
{
    *same = existing.size == file.head.size + file.body.size && holds_at(existing, 0, file.head) &&
            holds_at(existing, file.head.size, file.body);
    /* A format compares colours, which two labels may share. */
    if (*same || job->probe.stored.depth)
        return true;
    if (file.head.size == 0)
        return codec_same_picture(existing, file.body, same, err);
    /* A lane's file is in two parts, and a format can only look through a whole one. */
    Buffer whole = {0};
    bool ok = buffer_append_bytes(&whole, file.head, err) &&
              buffer_append_bytes(&whole, file.body, err) &&
              codec_same_picture(existing, buffer_bytes(&whole), same, err);
    buffer_free(&whole);
    return ok;
}

static Verdict check_file(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    bool exists = false;
    bool same = false;
    if (!input_read_existing(output->entry.output, &worker->existing, &exists, err) ||
        (exists && !same_file(job, buffer_bytes(&worker->existing), file, &same, err)))
        return (Verdict){.status = FILE_FAILED};
    if (same)
        return (Verdict){.status = FILE_OK};
    return (Verdict){.status = FILE_DIFFERS,
                     .error = exists ? "differs from what would be written" : "is missing"};
}

static OutputResult write_and_record(Worker *worker, Job *job, const Output *output, FileParts file,
                                     Error *err)
{
    Item *item = &job->item;
    Shape shape = output->target.shape;
    RecordedWork work = {
        .entry = &output->entry,
        .output_hash = hash_parts(file.head, file.body),
        .size = {(uint32_t)shape.width, (uint32_t)shape.height, file.head.size + file.body.size},
    };
    if (!record_allows_writing(worker->run->params->record, work.entry, work.output_hash, err))
        return OUTPUT_FAILED;
    OutputResult result =
        output_write(worker->writer, work.entry->output, file, &work.written, err);
    if (result != OUTPUT_WRITTEN)
        return result;
    if (item->path) {
        if (!item->content_hash)
            item->content_hash = hash_bytes(job->probe.file.data, job->probe.file.size, 0);
        work.input_status = &item->input.status;
        work.input_hash = item->content_hash;
    }
    upkeep_record(worker->run, &work);
    return result;
}

static Verdict write_file(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    const RunParams *params = worker->run->params;
    const char *path = output->entry.output;
    output_set_source(worker->writer, job->item.path ? &job->item.input.status : NULL);
    OutputResult result;
    if (params->output.in_place)
        result = output_replace(worker->writer, path, file, &job->item.input.status,
                                &output->warnings, err);
    else if (params->record)
        result = write_and_record(worker, job, output, file, err);
    else
        result = output_write(worker->writer, path, file, NULL, err);
    if (result == OUTPUT_FAILED)
        return (Verdict){.status = FILE_FAILED};
    return (Verdict){.status = result == OUTPUT_KEPT_OLD ? FILE_SKIPPED : FILE_OK};
}

static Verdict store_member(Worker *worker, Job *job, Output *output, FileParts file, Error *err)
{
    (void)output;
    return (Verdict){.status =
                         member_store(worker, job->item.member, file, err) ? FILE_OK : FILE_FAILED};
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
    size_t size = file.head.size + file.body.size;
    worker->stats.encodes += output->target.format != &format_none;
    Error err;
    Phase phase = phase_begin(worker, sink.phase, &worker->stats.write);
    Verdict verdict = check_size_limit(job, output, size, &err)
                          ? sink.take(worker, job, output, file, &err)
                          : (Verdict){.status = FILE_FAILED};
    phase_end(phase);
    if (verdict.status == FILE_FAILED) {
        output_fail(worker, job, output, &err);
        return;
    }
    verdict.was_made = true;
    if (verdict.status != FILE_SKIPPED)
        verdict.size.bytes = size;
    output_finish(worker, job, output, verdict);
}
