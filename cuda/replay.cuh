/* Creates a recorder, and runs what it has recorded: upload, replay and finish. */
#pragma once

#include "recorder.cuh"

/* NULL: out of memory. `architecture` is send_load_kernel's. `timed` puts an event between steps.
 */
Recorder *recorder_create(int architecture, bool timed);
void recorder_destroy(Recorder *recorder); /* accepts NULL */

/* Makes all that the stream does from now until the replay a step, timed into `*seconds`. */
bool recorder_time_upload(Recorder *recorder, double *seconds, cudaStream_t stream, Error *err);

/* These two do not wait for the stream. */
bool recorder_upload(Recorder *recorder, cudaStream_t stream, Error *err);
bool recorder_replay(Recorder *recorder, cudaStream_t stream, Error *err);
/* Waits, and adds up the steps' times. */
bool recorder_finish(Recorder *recorder, cudaStream_t stream, Error *err);
