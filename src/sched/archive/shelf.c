/* Stretches that are not yet written may fill a window of the budget, and beyond that no more are
 * dealt. A worker waits for room with no stretch, batch, lane or share of the budget. So whoever
 * has the stretch that holds the others up can always finish it. */
#include "sched/archive/shelf.h"

#include <stdlib.h>

#include "files/stamp.h"
#include "sched/archive/archive.h"

/* The window holds several batches of each worker, in at most one part in this many of the budget.
 */
enum { WINDOW_BYTES_PER_JOB = 16 << 20, WINDOW_PARTS = 8, STRETCHES_PER_JOB = 16 };
/* A stretch is long enough to make its locks and its write cheap. */
enum { MAX_PICTURES = 32, MAX_ARCHIVE_BYTES = 4 << 20 };
/* Towards the end stretches shrink, so that each worker still gets this many. */
enum { LAST_STRETCHES = 4 };

struct Shelf {
    Run *run;
    size_t window;
    pthread_mutex_t lock; /* for the rest; taken after an archive's scan_lock */
    pthread_cond_t changed;
    Archive *open;
    int opening;
    bool holds_pipe; /* which takes so much memory that no other archive is opened meanwhile */
    Stretch *spare;
    size_t held_bytes, spare_bytes;
    size_t large_result; /* the largest lately; 0 until there is one */
    double bytes_opened, bytes_scanned;
};

Shelf *shelf_create(Run *run, Error *err)
{
    Shelf *shelf = allocate_zeroed(sizeof *shelf, err);
    if (!shelf)
        return NULL;
    *shelf = (Shelf){.run = run,
                     .window = min_size(size_mul((size_t)run->jobs, WINDOW_BYTES_PER_JOB),
                                        run->budget.limit / WINDOW_PARTS),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    budget_set_aside(&run->budget, shelf->window);
    return shelf;
}

static Stretch *take_spare(Shelf *shelf)
{
    Stretch *stretch = shelf->spare;
    if (stretch) {
        shelf->spare = stretch->next;
        shelf->spare_bytes -= stretch->counted_bytes;
    }
    return stretch;
}

void shelf_destroy(Shelf *shelf)
{
    while (shelf && shelf->spare)
        stretch_destroy(take_spare(shelf));
    free(shelf);
}

static void count_memory(Shelf *shelf, Stretch *stretch)
{
    shelf->held_bytes = shelf->held_bytes - stretch->counted_bytes + stretch_memory(stretch);
    stretch->counted_bytes = stretch_memory(stretch);
}

static void retire(Shelf *shelf, Stretch *stretch)
{
    shelf->held_bytes -= stretch->counted_bytes;
    size_t bytes = stretch->counted_bytes = stretch_memory(stretch);
    pthread_cond_broadcast(&shelf->changed);
    if (shelf->held_bytes + shelf->spare_bytes + bytes > shelf->window) {
        stretch_destroy(stretch);
        return;
    }
    stretch->next = shelf->spare;
    shelf->spare = stretch;
    shelf->spare_bytes += bytes;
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

/* What a stretch should hold at most. */
static size_t stretch_bytes(const Shelf *shelf)
{
    return shelf->window / (size_t)shelf->run->jobs / STRETCHES_PER_JOB;
}

static void keep_results_buffer(const Shelf *shelf, Worker *worker, Stretch *stretch)
{
    Buffer written = stretch->results;
    if (written.capacity > 2 * stretch_bytes(shelf))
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
    retire(shelf, stretch);
}

void shelf_complete(Worker *worker, Stretch *stretch)
{
    Shelf *shelf = worker->run->shelf;
    Archive *archive = stretch->archive;
    Phase phase = phase_begin(worker, "write", &worker->stats.write);
    pthread_mutex_lock(&shelf->lock);
    stretch->is_complete = true;
    count_memory(shelf, stretch);
    if (stretch->pictures > 0)
        shelf->large_result = max_size(stretch->largest_result, shelf->large_result / 8 * 7) + 1;
    while (!archive->is_being_written && archive->first && archive->first->is_complete)
        write_first(shelf, worker, archive);
    leave(shelf, archive);
    phase_end(phase);
}

/* Archives that are still to come are taken to be like those so far, skipped ones included. */
static double bytes_left(const Shelf *shelf)
{
    size_t unopened = run_unclaimed(shelf->run);
    double left =
        shelf->bytes_opened * (double)unopened / (double)(shelf->run->file_count - unopened);
    for (const Archive *archive = shelf->open; archive; archive = archive->next)
        left += (double)archive->unscanned;
    return left;
}

static StretchLimits stretch_limits(const Shelf *shelf)
{
    size_t jobs = (size_t)shelf->run->jobs, held = stretch_bytes(shelf);
    double fair_part = bytes_left(shelf) / (double)(jobs * LAST_STRETCHES);
    return (StretchLimits){
        .pictures = shelf->large_result ? min_size(held / shelf->large_result, MAX_PICTURES) : 1,
        .archive_bytes = fair_part < MAX_ARCHIVE_BYTES ? (size_t)fair_part : MAX_ARCHIVE_BYTES,
        .held_bytes = held};
}

static void note_progress(Shelf *shelf, Archive *archive, size_t pictures)
{
    Run *run = shelf->run;
    archive->is_exhausted = archive->scan.reader.has_ended || !archive_goes_on(archive);
    uint64_t unscanned = archive->is_exhausted ? 0 : archive->input.size - archive->scan.ahead.at;
    shelf->bytes_scanned += (double)(archive->unscanned - unscanned);
    archive->unscanned = unscanned;
    double claimed = (double)(run->members_claimed += pictures);
    run->members_left =
        pictures + 1 + (size_t)(bytes_left(shelf) * claimed / (shelf->bytes_scanned + 1));
    const Reporter *reporter = &run->params->reporter;
    reporter->expect(reporter->context, run->members_claimed + run->members_left - pictures);
}

static void enqueue(Shelf *shelf, Archive *archive, Stretch *stretch)
{
    *(archive->first ? &archive->last->next : &archive->first) = stretch;
    archive->last = stretch;
    stretch->expected_results =
        min_size(stretch->pictures * shelf->large_result, stretch_bytes(shelf));
    count_memory(shelf, stretch);
}

/* Called with the shelf's lock, which it lets go of. NULL if there is no memory for a stretch. */
static Stretch *scan_next(Shelf *shelf, Archive *archive)
{
    StretchLimits limits = stretch_limits(shelf);
    Stretch *stretch = take_spare(shelf);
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
    shelf->bytes_opened += (double)archive->input.size;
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
        bool has_room = shelf->held_bytes <= shelf->window;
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
