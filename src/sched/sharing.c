#include "sched/sharing.h"

#include <string.h>

typedef bool (*Likeness)(const Plan *a, const Plan *b);

static bool same_plan(const Plan *a, const Plan *b)
{
    return a == b;
}

static bool same_decode(const Plan *a, const Plan *b)
{
    bool decodes = a->decoded.channels > 0;
    return a == b || (decodes && a->decode.luma == b->decode.luma &&
                      a->decode.reduction == b->decode.reduction);
}

/* The place after the last output that is like the plan's, or 0 if there is none. */
static int place_after(Outputs list, const Plan *plan, Likeness is_like)
{
    int place = list.count;
    while (place > 0 && !is_like(list.at[place - 1]->plan, plan))
        place--;
    return place;
}

Outputs pending_outputs(const Job *job, Output *storage[MAX_VARIANTS])
{
    Outputs list = {.at = storage, .may_share = !job->is_tight};
    for (Output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        if (!output->is_pending)
            continue;
        int place = place_after(list, output->plan, same_plan);
        if (place == 0)
            place = place_after(list, output->plan, same_decode);
        if (place == 0)
            place = list.count;
        memmove(storage + place + 1, storage + place,
                (size_t)(list.count++ - place) * sizeof(Output *));
        storage[place] = output;
    }
    return list;
}

static Outputs take_alike(Outputs *rest, Likeness is_like)
{
    Outputs group = {.at = rest->at, .count = 1, .may_share = rest->may_share};
    while (rest->may_share && group.count < rest->count &&
           is_like(rest->at[0]->plan, rest->at[group.count]->plan))
        group.count++;
    rest->at += group.count;
    rest->count -= group.count;
    return group;
}

Outputs take_same_decode(Outputs *rest)
{
    return take_alike(rest, same_decode);
}

Outputs take_same_plan(Outputs *rest)
{
    return take_alike(rest, same_plan);
}

bool has_one_plan(Outputs group)
{
    return group.at[0]->plan == group.at[group.count - 1]->plan;
}

static Rect rect_union(Rect a, Rect b)
{
    int left = min_int(a.x, b.x), top = min_int(a.y, b.y);
    return (Rect){left, top, max_int(a.x + a.width, b.x + b.width) - left,
                  max_int(a.y + a.height, b.y + b.height) - top};
}

DecodeRequest shared_request(Outputs group)
{
    DecodeRequest request = group.at[0]->plan->decode;
    for (int i = 1; i < group.count; i++)
        request.region = rect_union(request.region, group.at[i]->plan->decode.region);
    return request;
}

Shape shared_shape(Outputs group)
{
    Shape first = group.at[0]->plan->decoded;
    if (has_one_plan(group))
        return first;
    Rect region = shared_request(group).region;
    return (Shape){region.width, region.height, first.channels};
}

void outputs_fail(Worker *worker, Job *job, Outputs group, const Error *err)
{
    for (int i = 0; i < group.count; i++)
        output_fail(worker, job, group.at[i], err);
}
