/* Describes a batch's pictures, and records the decoder's passes. */
#include "png_decoder/decode.cuh"

#include "png_decoder/job.cuh"

namespace {

/* A pixel depends on all that lie above it and to its left. */
Rect decoded_rect(const DecodeRequest *request)
{
    Rect region = request->region;
    return {0, 0, region.x + region.width, region.y + region.height};
}

size_t footprint(const CodedInput *input, const DecodeRequest * /*request*/)
{
    return input->stream->size + 2 * STREAM_SLACK + filtered_size(input->stream->shape);
}

/* A PNG has only one size, so it has one view. */
InflateJob describe(Recorder *recorder, const DecodeWork &work)
{
    const PngStream *stream = work.input.stream;
    InflateJob job = {};
    job.shape = stream->shape;
    job.stream = recorder_take<uint32_t>(recorder, (stream->size + STREAM_SLACK) / 4);
    job.stream_size = static_cast<uint32_t>(stream->size);
    job.filtered_size = static_cast<uint32_t>(filtered_size(stream->shape));
    job.filtered = recorder_take<uint8_t>(recorder, job.filtered_size);
    job.out = work.views->out;
    job.declined = work.declined;
    return job;
}

bool record(Recorder *recorder, const DecodeWork *works, int count)
{
    Staged<InflateJob> jobs = recorder_stage<InflateJob>(recorder, count);
    if (!jobs.host)
        return false;
    for (int i = 0; i < count; i++)
        jobs.host[i] = describe(recorder, works[i]);
    return png_join_record(recorder, works, jobs.host, count) &&
           png_inflate_record(recorder, {jobs.device}, count) &&
           png_unfilter_record(recorder, {jobs.device}, count);
}

} // namespace

const LaneDecoder png_lane_decoder = {decoded_rect, footprint, record};
