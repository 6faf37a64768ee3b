#include "sched/decoding.h"

#include "core/clock.h"
#include "sched/rows.h"

static bool rect_holds(Rect outer, Rect inner)
{
    return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
           inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

bool decode_is_kept(const Worker *worker, const Job *job, Outputs group)
{
    const DecodeRequest kept = worker->kept.request, wanted = shared_request(group);
    return worker->kept.probe == &job->probe && kept.luma == wanted.luma &&
           kept.reduction == wanted.reduction && rect_holds(kept.region, wanted.region);
}

Image kept_region(const Worker *worker, Rect region)
{
    const Rect held = worker->kept.request.region;
    Image part = image_band(&worker->kept.picture, region.y - held.y, region.height);
    part.pixels += (size_t)(region.x - held.x) * (size_t)part.shape.channels;
    part.shape.width = region.width;
    return part;
}

bool decode_into(Worker *worker, Job *job, Outputs group, const Image *pixels, Error *err)
{
    DecodeRequest request = shared_request(group);
    if (decode_is_kept(worker, job, group)) {
        Image part = kept_region(worker, request.region);
        RowStream rows = rows_from_picture(&part);
        return rows.transfer(rows.context, pixels, err);
    }
    Codec *codec = worker->codec;
    double began = clock_now();
    Phase phase = phase_begin(worker, "decode on the CPU", NULL);
    bool ok = decode_start(codec, &job->probe, &request, &job->warnings, err) &&
              decode_rows(codec, pixels, err) && decode_finish(codec, err);
    phase_end(phase);
    worker->stats.cpu.decode += clock_now() - began;
    worker->stats.decodes++;
    return ok;
}

bool decode_and_keep(Worker *worker, Job *job, Outputs group, Error *err)
{
    if (decode_is_kept(worker, job, group))
        return true;
    KeptDecode *kept = &worker->kept;
    *kept = (KeptDecode){.request = shared_request(group)};
    if (!picture_in(&worker->shared_decode, shared_shape(group), &kept->picture, err) ||
        !decode_into(worker, job, group, &kept->picture, err))
        return false;
    kept->probe = &job->probe;
    return true;
}
