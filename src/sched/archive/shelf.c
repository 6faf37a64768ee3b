/* Stretches that are not yet written may fill a window of the budget, and beyond that no more are
 * dealt. A worker waits for room with no stretch, batch, lane or share of the budget. So whoever
 * has the stretch that holds the others up can always finish it. */
#include "sched/archive/shelf.h"

#include <stdlib.h>

#include "files/stamp.h"
#include "sched/archive/archive.h"
#include "sched/archive/pace.h"
#include "sched/archive/window.h"

struct Shelf {
    Run *run;
    pthread_mutex_t lock; /* for the rest; taken after an archive's scan_lock */
    pthread_cond_t changed;
    Archive *open;
    int opening;
    bool holds_pipe; /* which takes so much memory that no other archive is opened meanwhile */
    Window window;
    Pace pace;
};

Shelf *shelf_create(Run *run, Error *err)
{
    Shelf *shelf = allocate_zeroed(sizeof *shelf, err);
    if (!shelf)
        return NULL;
    *shelf = (Shelf){.run = run,
                     .window = window_for(run->budget.limit, run->jobs),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    budget_set_aside(&run->budget, shelf->window.limit);
    return shelf;
}

void shelf_destroy(Shelf *shelf)
{
    if (shelf)
        window_free(&shelf->window);
    free(shelf);
}

/* Unlocks the shelf, and closes the archive if nothing is left of it. */
static void leave(Shelf *shelf, Archive *archive)
{
    bool has_ended = archive->is_exhausted && archive->stretch_count == 0;
    if (has_ended) {
        Archive **link = &shelf->open;
        while (*link != archive)
            link = &(*link)->next;
        *link = archive->next;
        shelf->holds_pipe &= !archive->input.streamed.data;
        pthread_cond_broadcast(&shelf->changed);
    }
    pthread_mutex_unlock(&shelf->lock);
    if (has_ended)
        archive_close(archive);
}

static void keep_results_buffer(const Shelf *shelf, Worker *worker, Stretch *stretch)
{
    Buffer written = stretch->results;
    if (written.capacity > 2 * shelf->window.stretch_bytes)
        buffer_free(&written);
    stretch->results = worker->spare_results;
    worker->spare_results = (Buffer){written.data, 0, written.capacity};
}

/* It lets go of the lock meanwhile. */
static void write_first(Shelf *shelf, Worker *worker, Archive *archive)
{
    Stretch *stretch = archive->first;
    archive->first = stretch->next;
    archive->is_being_written = true;
    pthread_mutex_unlock(&shelf->lock);
    archive_write(archive, stretch);
    keep_results_buffer(shelf, worker, stretch);
    pthread_mutex_lock(&shelf->lock);
    archive->is_being_written = false;
    archive->stretch_count--;
    window_retire(&shelf->window, stretch);
    pthread_cond_broadcast(&shelf->changed);
}

void shelf_complete(Worker *worker, Stretch *stretch)
{
    Shelf *shelf = worker->run->shelf;
    Archive *archive = stretch->archive;
    Phase phase = phase_begin(worker, "write", &worker->stats.write);
    pthread_mutex_lock(&shelf->lock);
    stretch->is_complete = true;
    window_count(&shelf->window, stretch);
    pace_note_results(&shelf->pace, stretch);
    while (!archive->is_being_written && archive->first && archive->first->is_complete)
        write_first(shelf, worker, archive);
    leave(shelf, archive);
    phase_end(phase);
}

static void note_progress(Shelf *shelf, Archive *archive, size_t pictures)
{
    archive->is_exhausted = archive->scan.reader.has_ended || !archive_goes_on(archive);
    uint64_t unscanned = archive->is_exhausted ? 0 : archive->input.size - archive->scan.ahead.at;
    pace_note_scan(&shelf->pace, shelf->run, archive->unscanned - unscanned, pictures);
    archive->unscanned = unscanned;
}

static void enqueue(Shelf *shelf, Archive *archive, Stretch *stretch)
{
    *(archive->first ? &archive->last->next : &archive->first) = stretch;
    archive->last = stretch;
    stretch->expected_results =
        min_size(stretch->pictures * shelf->pace.large_result, shelf->window.stretch_bytes);
    window_count(&shelf->window, stretch);
}

/* Called with the shelf's lock, which it lets go of. NULL if there is no memory for a stretch. */
static Stretch *scan_next(Shelf *shelf, Archive *archive)
{
    StretchLimits limits = pace_limits(&shelf->pace, shelf->run, shelf->window.stretch_bytes);
    Stretch *stretch = window_take_spare(&shelf->window);
    archive->stretch_count++;
    pthread_mutex_unlock(&shelf->lock);

    Error err;
    stretch = stretch ? stretch : allocate_zeroed(sizeof *stretch, &err);
    if (stretch)
        stretch_reset(stretch, archive);
    pthread_mutex_lock(&archive->scan_lock);
    if (!stretch ||
        (archive_goes_on(archive) && !scan_stretch(&archive->scan, limits, stretch, &err)))
        archive_fail(archive, &err);
    pthread_mutex_lock(&shelf->lock);
    note_progress(shelf, archive, stretch ? stretch->pending : 0);
    pthread_mutex_unlock(&archive->scan_lock);
    if (stretch)
        enqueue(shelf, archive, stretch);
    else
        archive->stretch_count--;
    leave(shelf, archive);
    return stretch;
}

static bool is_pipe(const Run *run, size_t index)
{
    FileEntry entry;
    return file_list_entry(run->params->files, index, 0, &entry, &(Error){0}) && !entry.walked &&
           entry.input_stamp == NO_STAMP;
}

/* It lets go of the lock meanwhile. */
static void open_next(Shelf *shelf, Worker *worker)
{
    size_t index;
    if (!run_claim(shelf->run, &index))
        return;
    bool expects_pipe = shelf->holds_pipe = is_pipe(shelf->run, index);
    shelf->opening++;
    pthread_mutex_unlock(&shelf->lock);
    Phase phase = phase_begin(worker, "open", &worker->stats.read);
    Archive *archive = archive_open(shelf->run, index);
    phase_end(phase);
    pthread_mutex_lock(&shelf->lock);
    shelf->opening--;
    pthread_cond_broadcast(&shelf->changed);
    if (expects_pipe)
        shelf->holds_pipe = archive && archive->input.streamed.data;
    if (!archive)
        return;
    archive->unscanned = archive->input.size;
    shelf->pace.opened += archive->input.size;
    archive->next = shelf->open;
    shelf->open = archive;
    worker->archive_index = index;
}

/* NULL if the worker should open another, or there is none to scan. */
static Archive *choose_archive(const Shelf *shelf, const Worker *worker, bool may_open)
{
    Archive *fullest = NULL;
    for (Archive *archive = shelf->open; archive; archive = archive->next) {
        if (archive->is_exhausted)
            continue;
        if (archive->index == worker->archive_index)
            return archive;
        if (!fullest || archive->unscanned > fullest->unscanned)
            fullest = archive;
    }
    return may_open ? NULL : fullest;
}

/* It lets go of the lock meanwhile, and may return before anything has changed. */
static void await_change(Shelf *shelf, Worker *worker)
{
    if (worker_is_at_rest(worker)) {
        pthread_cond_wait(&shelf->changed, &shelf->lock);
        return;
    }
    pthread_mutex_unlock(&shelf->lock);
    worker_rest(worker);
    pthread_mutex_lock(&shelf->lock);
}

/* Called with the lock. Only a worker with no batch opens an archive, so that no more are open than
 * there are workers. */
static Claim find_archive(Shelf *shelf, Worker *worker, bool has_batch, Archive **archive)
{
    for (;;) {
        bool any_unopened = run_unclaimed(shelf->run) > 0;
        bool may_open = any_unopened && !shelf->holds_pipe;
        bool has_room = window_has_room(&shelf->window);
        *archive = choose_archive(shelf, worker, may_open);
        if (*archive && has_room)
            return CLAIM_DONE;
        if (!*archive && !any_unopened && shelf->opening == 0)
            return CLAIM_NONE_LEFT;
        if (has_batch)
            return CLAIM_FULL;
        if (may_open && has_room)
            open_next(shelf, worker);
        else
            await_change(shelf, worker);
    }
}

Claim shelf_claim(Worker *worker, bool has_batch)
{
    Shelf *shelf = worker->run->shelf;
    for (;;) {
        Archive *archive;
        pthread_mutex_lock(&shelf->lock);
        Claim claim = find_archive(shelf, worker, has_batch, &archive);
        if (claim != CLAIM_DONE) {
            pthread_mutex_unlock(&shelf->lock);
            return claim;
        }
        worker->archive_index = archive->index;
        Phase phase = phase_begin(worker, "scan", &worker->stats.read);
        Stretch *stretch = scan_next(shelf, archive);
        phase_end(phase);
        if (stretch && stretch->pending > 0) {
            worker->stretch = stretch;
            return CLAIM_DONE;
        }
        if (stretch)
            shelf_complete(worker, stretch);
    }
}
