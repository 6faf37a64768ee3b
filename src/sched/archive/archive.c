#include "sched/archive/archive.h"

#include <errno.h>
#include <stdlib.h>

#include "core/hash.h"
#include "sched/upkeep.h"

enum { PARTS_AT_ONCE = 256, CHUNK_BYTES = 256 << 10 };

/* Pieces of memory on their way to the outlet. */
typedef struct {
    struct iovec at[PARTS_AT_ONCE];
    int count;
} Parts;

static void report_and_free(Archive *archive, FileStatus status)
{
    Run *run = archive->run;
    bool has_cause = status == FILE_FAILED || status == FILE_DIFFERS;
    bool is_lost = status == FILE_FAILED || status == FILE_SKIPPED;
    run_report(run, archive->index,
               &(FileReport){.input = archive->entry.input,
                             .output = archive->entry.output,
                             .is_archive = true,
                             .status = status,
                             .error = has_cause ? archive->error.message : NULL,
                             .warnings = &archive->warnings,
                             .pictures_lost = is_lost ? archive->pictures_done : 0});
    budget_put_back(&run->budget, archive->input.streamed.size);
    input_close(&archive->input);
    scan_free(&archive->scan);
    outlet_free(&archive->outlet);
    buffer_free(&archive->chunk);
    pthread_mutex_destroy(&archive->scan_lock);
    free(archive);
}

void archive_fail(Archive *archive, const Error *err)
{
    run_note_error(archive->run, err);
    if (!atomic_exchange(&archive->has_failed, true))
        archive->error = *err;
}

bool archive_goes_on(const Archive *archive)
{
    return !archive->has_failed && run_wants(archive->run, archive->index);
}

/* A pipe is read whole, since its members are not read in order. */
static bool open_input(Archive *archive, Error *err)
{
    Budget *budget = &archive->run->budget;
    Input *input = &archive->input;
    if (!input_open(input, &archive->entry, budget->limit / 2, err))
        return false;
    budget_set_aside(budget, input->streamed.size);
    return budget_allows_pipe(budget, input->streamed.size, err);
}

static FileStatus start(Archive *archive, Error *err)
{
    const RunParams *params = archive->run->params;
    FileEntry *entry = &archive->entry;
    if (!file_list_entry(params->files, archive->index, 0, entry, err))
        return FILE_FAILED;
    if (upkeep_skips(params, entry, &(FileMark){0}, &(OutputSize){0}, &archive->warnings))
        return FILE_SKIPPED;
    archive->scan = (Scan){
        .reader.input = &archive->input, .fields = params->archive_fields, .format = entry->format};
    if (!open_input(archive, err) || !scan_start(&archive->scan, err))
        return FILE_FAILED;
    if (entry->format == &format_none)
        return FILE_OK;
    return outlet_open(&archive->outlet, params, entry->output, err);
}

Archive *archive_open(Run *run, size_t index)
{
    Error err;
    Archive *archive = allocate_zeroed(sizeof *archive, &err);
    if (!archive) {
        run_abort(run, &err);
        return NULL;
    }
    archive->run = run;
    archive->index = index;
    archive->input.fd = -1;
    pthread_mutex_init(&archive->scan_lock, NULL);
    FileStatus status = start(archive, &err);
    if (status == FILE_OK)
        return archive;
    if (status == FILE_FAILED)
        archive_fail(archive, &err);
    report_and_free(archive, status);
    return NULL;
}

static bool flush(Archive *archive, Parts *parts, Error *err)
{
    int count = parts->count;
    parts->count = 0;
    return outlet_put(&archive->outlet, parts->at, count, err);
}

static bool add_part(Archive *archive, Parts *parts, const Buffer *buffer, Span span, Error *err)
{
    if (span.size == 0)
        return true;
    uint8_t *start = buffer->data + span.at;
    struct iovec *last = parts->count ? &parts->at[parts->count - 1] : NULL;
    if (last && (uint8_t *)last->iov_base + last->iov_len == start)
        last->iov_len += span.size;
    else
        parts->at[parts->count++] = (struct iovec){start, span.size};
    return parts->count < PARTS_AT_ONCE || flush(archive, parts, err);
}

/* For a member that is not held. Its first chunk goes out with the parts before it. */
static bool copy_member(Archive *archive, Parts *parts, const Member *member, Error *err)
{
    Buffer *chunk = &archive->chunk;
    for (uint64_t done = 0; done < member->size && archive_goes_on(archive); done += chunk->size) {
        Input part = input_part(&archive->input, member->at + done,
                                min_size(member->size - done, CHUNK_BYTES));
        if (!buffer_reset(chunk, part.size, err) || !input_read(&part, chunk->data, err) ||
            !add_part(archive, parts, chunk, (Span){0, part.size}, err) ||
            !flush(archive, parts, err))
            return false;
    }
    return true;
}

static bool write_members(Archive *archive, const Stretch *stretch, Error *err)
{
    Parts parts;
    parts.count = 0;
    for (size_t i = 0; i < stretch_member_count(stretch); i++) {
        const Member *member = stretch_member(stretch, i);
        if (stretch_sample(stretch, member->sample)->culprit)
            archive->has_lost_samples = true;
        else if (!add_part(archive, &parts, &stretch->heads, member->head, err) ||
                 !(member->is_picture
                       ? add_part(archive, &parts, &stretch->results, member->result, err)
                       : copy_member(archive, &parts, member, err)))
            return false;
    }
    return flush(archive, &parts, err);
}

void archive_write(Archive *archive, const Stretch *stretch)
{
    Error err;
    archive->pictures += stretch->pictures;
    if (archive->outlet.kind != OUTLET_NOWHERE && archive_goes_on(archive) &&
        !write_members(archive, stretch, &err))
        archive_fail(archive, &err);
}

/* Two empty blocks, and more up to a whole record, as tar writes them. */
static bool write_end(Archive *archive, Error *err)
{
    static const uint8_t zeros[TAR_RECORD + TAR_BLOCK];
    uint64_t end = archive->outlet.size + (uint64_t)2 * TAR_BLOCK;
    size_t padding = (TAR_RECORD - end % TAR_RECORD) % TAR_RECORD;
    struct iovec part = {(void *)zeros, (size_t)2 * TAR_BLOCK + padding};
    return outlet_put(&archive->outlet, &part, 1, err);
}

static bool hash_input(const Input *input, uint64_t *hash, Error *err)
{
    if (!input->streamed.data)
        return hash_file(input->fd, hash) || error_from_errno(err, ERR_INPUT, errno, "cannot read");
    *hash = hash_bytes(input->streamed.data, input->size, 0);
    return true;
}

static void warn_of_oddities(Archive *archive)
{
    if (archive->pictures == 0)
        warnings_add(&archive->warnings, "it holds no picture%s",
                     archive->scan.fields ? " in the fields that --tar lists" : "");
    if (archive->has_lost_samples && archive->scan.has_links)
        warnings_add(&archive->warnings, "its links may lead to members that were taken out");
    if (archive->scan.has_symbolic_pictures)
        warnings_add(&archive->warnings,
                     "some pictures are only symbolic links; tar -h stores what they lead to");
    if (archive->scan.has_twins)
        warnings_add(&archive->warnings, "a link or a copied member now has another's name");
}

static FileStatus finish(Archive *archive, Error *err)
{
    Outlet *outlet = &archive->outlet;
    RecordedWork work = {.entry = &archive->entry, .input_status = &archive->input.status};
    if ((outlet->hasher && !hash_input(&archive->input, &work.input_hash, err)) ||
        !input_check_unchanged(&archive->input, err) || !write_end(archive, err))
        return FILE_FAILED;
    if (outlet->hasher) {
        work.output_hash = hasher_result(outlet->hasher);
        work.size.bytes = outlet->size;
        if (!record_allows_writing(archive->run->params->record, work.entry, work.output_hash, err))
            return FILE_FAILED;
    }
    if (outlet->writer)
        output_set_source(outlet->writer, work.input_status);
    FileStatus status = outlet_finish(outlet, &work.written, err);
    if (status != FILE_OK)
        return status;
    warn_of_oddities(archive);
    if (outlet->hasher)
        upkeep_record(archive->run, &work);
    return FILE_OK;
}

void archive_close(Archive *archive)
{
    Error err;
    error_set(&err, ERR_OUTPUT, "given up, since the run was stopped");
    FileStatus status = archive_goes_on(archive) ? finish(archive, &err) : FILE_FAILED;
    if (status == FILE_FAILED || status == FILE_DIFFERS)
        archive_fail(archive, &err);
    report_and_free(archive, status);
}
