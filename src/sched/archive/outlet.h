/* Where an archive's bytes go, in order: to its file, under --check to a comparison with that, or
 * nowhere. One thread uses it at a time. */
#pragma once

#include <sys/uio.h>

#include "core/buffer.h"
#include "core/hash.h"
#include "sched/params.h"

typedef enum { OUTLET_NOWHERE, OUTLET_FILE, OUTLET_COMPARISON } OutletKind;

/* All zeros is one that leads nowhere. */
typedef struct {
    OutletKind kind;
    const char *path;
    int fd; /* for a comparison, -1 if the file is missing */
    uint64_t size;
    OutputWriter *writer;
    Hasher *hasher; /* under --incremental */
    bool differs;
    Buffer existing;
} Outlet;

/* These two give FILE_SKIPPED if -n finds the name taken, and set `err` with FILE_FAILED and
 * FILE_DIFFERS. The first borrows `path`. */
FileStatus outlet_open(Outlet *outlet, const RunParams *params, const char *path, Error *err);
FileStatus outlet_finish(Outlet *outlet, WrittenFile *written, Error *err);

/* Takes up to IOV_MAX parts, and uses them up. */
bool outlet_put(Outlet *outlet, struct iovec *parts, int count, Error *err);
/* A file that was not finished leaves no trace. */
void outlet_free(Outlet *outlet);
