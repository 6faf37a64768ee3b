#include "files/record/prune.h"

#include <errno.h>
#include <unistd.h>

#include "files/output/temporary.h"
#include "files/record/in_use.h"
#include "files/stamp.h"

typedef struct {
    Record *record;
    Temporary temporary;
    PruneListener listen;
    void *context;
} Pruner;

static bool delete_file(void *context, const char *path)
{
    (void)context;
    return unlink(path) == 0;
}

/* Reading the file takes time, so it is looked at again just before it goes. */
static bool is_as_written(const Record *record, StaleFile *file, const struct stat *status)
{
    struct stat after;
    return S_ISREG(status->st_mode) &&
           record_mark_matches(record, file->path, stamp_of(status), &file->mark, &(FileMark){0}) &&
           (lstat(file->path, &after) != 0 || status_unchanged(status, &after));
}

static bool prune_file(Pruner *pruner, StaleFile *file, Error *err)
{
    Record *record = pruner->record;
    struct stat status;
    if (file->use == USED || lstat(file->path, &status) != 0)
        return true;
    bool is_unchanged = is_as_written(record, file, &status);
    if (file->use == USED_AS_INPUT)
        return !is_unchanged ||
               pruner->listen(pruner->context, file->path, PRUNE_KEPT_INPUT, NULL, err);
    if (!is_unchanged)
        return pruner->listen(pruner->context, file->path, PRUNE_KEPT_CHANGED, NULL, err);

    /* As when an output gets its name, a signal waits until the log has the line. */
    record->lists_gone_outputs = true;
    if (record->params.read_only ||
        temporary_bypass(&pruner->temporary, delete_file, NULL, file->path))
        return pruner->listen(pruner->context, file->path, PRUNE_DONE, NULL, err);
    if (errno == ENOENT)
        return true;
    Error cause;
    error_from_errno(&cause, ERR_OUTPUT, errno, "cannot delete it");
    return pruner->listen(pruner->context, file->path, PRUNE_FAILED, cause.message, err);
}

/* A line leaves the record only after its file has gone, so the next run finishes what a killed one
 * began. */
bool record_prune(Record *record, PruneListener listen, void *context, Error *err)
{
    Pruner pruner = {.record = record, .listen = listen, .context = context};
    temporary_register(&pruner.temporary);
    StaleFiles stale;
    bool done = stale_find(&stale, record, err) && find_uses(&stale, record->list, err);
    for (size_t i = 0; done && i < stale_count(&stale); i++)
        done = prune_file(&pruner, stale_at(&stale, i), err);
    stale_free(&stale);
    temporary_unregister(&pruner.temporary);
    return done;
}
