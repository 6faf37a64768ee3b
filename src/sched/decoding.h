/* Decodes whole pictures on the host. The worker can keep one, so that several plans share it. */
#pragma once

#include "sched/sharing.h"

/* Whether the worker keeps a picture of this job that holds all that the group asks for. */
bool decode_is_kept(const Worker *worker, const Job *job, Outputs group);
/* Sees to it that it does. The picture lasts until the worker next loads a job or keeps another. */
bool decode_and_keep(Worker *worker, Job *job, Outputs group, Error *err);
/* A view of the kept picture. */
Image kept_region(const Worker *worker, Rect region);

/* Fills `pixels`, whose shape is the group's shared_shape: from the kept picture if it can. */
bool decode_into(Worker *worker, Job *job, Outputs group, const Image *pixels, Error *err);
