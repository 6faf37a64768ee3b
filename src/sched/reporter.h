/* What the scheduler tells the front end, which alone prints. */
#pragma once

#include "codec/probe.h"
#include "core/bindings.h"
#include "core/encoding.h"
#include "core/error.h"
#include "files/record/record_text.h"
#include "ops/measure.h"
#include "ops/op.h"

typedef enum {
    FILE_OK,
    FILE_SKIPPED,
    FILE_FAILED,
    FILE_DIFFERS,
    FILE_REJECTED,
    FILE_PRUNED,
    FILE_STATUS_COUNT
} FileStatus;

/* Where an output's decoding, ops and encoding run. */
typedef struct {
    bool decodes_on_gpu, filters_on_gpu;
    Encoding encoding;  /* what a lane makes of the result */
    const char *reason; /* why the CPU has a part in it, or NULL */
} Route;

static inline bool route_encodes_on_gpu(const Route *route)
{
    return route->encoding.kind != ENCODING_NONE;
}

/* What became of one output. It is borrowed for the call; what is not known is 0 or NULL. */
typedef struct {
    const char *input, *output;
    const char *member, *output_member; /* a picture's names inside those archives */
    const Bindings *each;
    const ImageFormat *format; /* the output's */
    const ImageFormat *source_format;
    FileStatus status;
    const char *error; /* why it failed or was rejected, or how it differs */
    const Warnings *warnings;
    const Plan *plan;
    Shape source; /* as stored */
    int orientation;
    OutputSize size;
    const Route *route; /* the one taken, or in a dry run the one that a GPU would allow */
    bool was_made;      /* so that the route was taken */
    const Measures *measures;

    bool is_archive;      /* this is of a whole archive, after the reports of its pictures */
    size_t pictures_lost; /* that were reported as good, though it is not written */
} FileReport;

/* NULL unless the output was measured, and stands. */
static inline const Measures *report_measures(const FileReport *report)
{
    bool stands = report->status == FILE_OK || report->status == FILE_DIFFERS;
    return stands && report->measures && report->measures->shape.channels ? report->measures : NULL;
}

/* Workers call these, several at once. */
typedef struct {
    /* False ends the run with `err`. */
    bool (*file_done)(void *context, const FileReport *report, Error *err);
    /* Something about the run as a whole: a warning, or a detail for -v. */
    void (*notice)(void *context, bool is_warning, const char *message);
    /* A new guess at how many pictures the run's archives hold. */
    void (*expect)(void *context, size_t pictures);
    void *context;
    bool wants_sizes; /* of skipped outputs too, even if that takes reading them */
} Reporter;
