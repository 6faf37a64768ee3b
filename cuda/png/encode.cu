/* Describes a batch's pictures, and records the encoder's passes over them. */
#include "png/encode.cuh"

#include "codec/palette/indexed.h"
#include "codec/png/chunk.h"
#include "png/job.cuh"

namespace {

bool is_bilevel(const Encoding *encoding)
{
    return encoding->kind == ENCODING_BILEVEL_PNG;
}

Shape rows_shape(Shape shape, const Encoding *encoding)
{
    if (is_bilevel(encoding))
        shape.width = static_cast<int>(packed_row_size(shape.width, 1));
    return shape;
}

/* The stream, and a little for each tile's counts and each block's code. */
size_t footprint(Shape shape, const Encoding *encoding)
{
    Shape rows = rows_shape(shape, encoding);
    size_t data_size = round_up(filtered_size(rows), TILE_SIZE);
    return data_size + data_size / 8 + (is_bilevel(encoding) ? lane_bytes(rows) : 0);
}

size_t expected_size(Shape shape, const Encoding *encoding)
{
    return filtered_size(rows_shape(shape, encoding));
}

/* The pixels, and a stream of their bits, are both smaller than this. */
size_t largest_size(Shape shape)
{
    size_t stream_size = longest_quick_stream(filtered_size(shape));
    return stream_size + body_overhead(stream_size);
}

PngJob describe(Recorder *recorder, const EncodeWork &work)
{
    PngJob job = {};
    job.picture = job.rows = work.in;
    job.is_bilevel = is_bilevel(&work.encoding);
    if (job.is_bilevel)
        job.rows = recorder_take_image(recorder, rows_shape(work.in.shape, &work.encoding));
    job.data_size = filtered_size(job.rows.shape);
    job.tile_count = static_cast<uint32_t>((job.data_size - 1) / TILE_SIZE + 1);
    job.stream = recorder_take<uint32_t>(recorder, job.tile_count * STREAM_WORDS);
    job.span = work.span;
    job.gave_pixels = work.gave_pixels;
    return job;
}

bool record(Recorder *recorder, const EncodeWork *works, int count, const CodedRun &run)
{
    Staged<PngJob> jobs = recorder_stage<PngJob>(recorder, count);
    if (!jobs.host)
        return false;
    for (int i = 0; i < count; i++)
        jobs.host[i] = describe(recorder, works[i]);
    return (!is_bilevel(&works->encoding) || png_bits_record(recorder, jobs, count)) &&
           png_survey_record(recorder, jobs, count) && png_deflate_record(recorder, jobs, count) &&
           png_chunks_record(recorder, jobs, count, run);
}

} // namespace

const LaneEncoder png_lane_encoder = {footprint, expected_size, record, largest_size};
