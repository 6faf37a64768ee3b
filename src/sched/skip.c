#include "sched/skip.h"

#include "sched/upkeep.h"

/* Where the record does not say, the log's figures come from the file. It is held only for a moment
 * and outside the budget, so one that is larger than a worker's part of that gives just its length.
 */
static OutputSize measure(Worker *worker, const char *path)
{
    const Run *run = worker->run;
    Item item = {.path = path};
    Buffer contents = {0};
    Error ignored;
    Warnings unheeded = {0};
    Probe probe;
    bool is_read =
        item_open(&item, &(FileEntry){.input = path, .walked = true}, &run->budget, &ignored) &&
        item.input.size <= run->budget.limit / (size_t)run->jobs &&
        buffer_reset(&contents, item.input.size, &ignored) &&
        input_read(&item.input, contents.data, &ignored);
    OutputSize size = {.bytes = item.input.size};
    if (is_read &&
        codec_probe(worker->codec, buffer_bytes(&contents), &probe, &unheeded, &ignored)) {
        size.width = (uint32_t)probe.shape.width;
        size.height = (uint32_t)probe.shape.height;
    }
    buffer_free(&contents);
    item_close(&item);
    return size;
}

void skip_if_done(Worker *worker, Job *job, Output *output)
{
    const RunParams *params = worker->run->params;
    OutputSize size = {0};
    if (!upkeep_skips(params, &output->entry, &job->item.seen, &size, &output->warnings))
        return;
    if (size.bytes == 0 && params->reporter.wants_sizes)
        size = measure(worker, output->entry.output);
    output_finish(worker, job, output, (Verdict){.status = FILE_SKIPPED, .size = size});
}
