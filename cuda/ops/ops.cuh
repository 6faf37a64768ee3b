/* A lane runs its ops through these two functions. It groups the pictures whose ops can share a
 * launch, and records one launch for each group. */
#pragma once

#include "work.cuh"

/* Whether two ops can run in one launch: they need the same kernel and the same constants. */
bool ops_share_launch(const Op *a, const Op *b);

/* Records the launches for up to LANE_MAX_TASKS ops that share them. False: no room. */
bool ops_record(Recorder *recorder, const OpWork *works, int count);
