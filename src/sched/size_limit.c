#include "sched/size_limit.h"

static bool encode_at(Worker *worker, const Output *output, const Image *pixels, int quality,
                      Bytes *file, Error *err)
{
    WriteOptions options = *output->target.options;
    options.quality = quality;
    Target target = output->target;
    target.options = &options;
    return encode_start(worker->codec, &target, err) && encode_rows(worker->codec, pixels, err) &&
           encode_finish(worker->codec, file, err);
}

/* Most files fit at the quality that was asked for. Seven halvings then cover the 99 below it. */
bool encode_within_limit(Worker *worker, const Output *output, const Image *pixels, Buffer *kept,
                         Bytes *file, Error *err)
{
    size_t limit = output->variant->max_bytes;
    int fitting = 0, too_high = output->target.options->quality;
    if (!encode_at(worker, output, pixels, too_high, file, err))
        return false;
    if (!output_seeks_quality(output) || file->size <= limit)
        return true;
    while (too_high - fitting > 1) {
        int quality = (fitting + too_high) / 2;
        worker->stats.encodes++; /* the first is counted on delivery, as for any output */
        if (!encode_at(worker, output, pixels, quality, file, err))
            return false;
        if (file->size > limit) {
            too_high = quality;
            continue;
        }
        fitting = quality;
        kept->size = 0;
        if (!buffer_append_bytes(kept, *file, err))
            return false;
    }
    if (fitting > 0)
        *file = buffer_bytes(kept);
    return true;
}

bool check_size_limit(const Job *job, const Output *output, size_t size, Error *err)
{
    size_t limit = output->variant->max_bytes;
    if (!limit || size <= limit)
        return true;
    bool is_named = !job->item.member && !path_is_standard(output->entry.output);
    return error_set(err, ERR_OUTPUT, "%s cannot fit in %zu bytes (--max-bytes): it takes %zu %s",
                     is_named ? output->entry.output : "the output", limit, size,
                     output_seeks_quality(output) ? "even at quality 1"
                                                  : "without loss, and has no quality to lower");
}
