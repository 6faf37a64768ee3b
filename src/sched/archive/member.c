#include "sched/archive/member.h"

#include <stdlib.h>
#include <string.h>

#include "files/tar/rewrite.h"
#include "planner/plan.h"
#include "sched/archive/archive.h"
#include "sched/archive/names.h"
#include "sched/archive/shelf.h"

/* A good picture's report, with all that it had borrowed. */
typedef struct HeldReport {
    FileReport report;
    Warnings warnings;
    Route route;
    Measures measures;
} HeldReport;

static const char *name_of(const Member *member)
{
    return stretch_name(member->stretch, member->name);
}

Claim member_claim(Worker *worker, bool has_batch, Member **member)
{
    Claim claim = worker->stretch ? CLAIM_DONE : shelf_claim(worker, has_batch);
    if (claim != CLAIM_DONE)
        return claim;
    Stretch *stretch = worker->stretch;
    do
        *member = stretch_member(stretch, stretch->cursor++);
    while (!(*member)->is_picture);
    if (--stretch->unclaimed == 0)
        worker->stretch = NULL;
    return CLAIM_DONE;
}

size_t member_archive_index(const Member *member)
{
    return member->stretch->archive->index;
}

void member_entry(const Member *member, FileEntry *entry)
{
    const FileEntry *whole = &member->stretch->archive->entry;
    entry->input = whole->input;
    memcpy(entry->output, whole->output, strlen(whole->output) + 1);
    entry->format = name_format(name_of(member), whole->format);
}

bool member_open(const Member *member, Input *input, Error *err)
{
    if (member->has_clash)
        return error_set(err, ERR_INPUT, "two members would be named %s",
                         stretch_name(member->stretch, member->new_name));
    if (member->is_sparse)
        return error_set(err, ERR_INPUT, "it is stored as a sparse file, which cannot be read");
    *input = input_part(&member->stretch->archive->input, member->at, (size_t)member->size);
    return true;
}

static bool append_result(Stretch *stretch, FileParts file, Error *err)
{
    Buffer *results = &stretch->results;
    size_t total = size_add(results->size, (size_t)tar_padded(file.head.size + file.body.size));
    if (!budget_allows(&stretch->archive->run->budget, total, err))
        return error_prefix(err, "the results of neighbouring pictures");
    size_t room = max_size(total, stretch->expected_results);
    return buffer_reserve(results, room, err) && buffer_append_bytes(results, file.head, err) &&
           buffer_append_bytes(results, file.body, err) && tar_pad(results, err);
}

bool member_store(Worker *worker, Member *member, FileParts file, Error *err)
{
    Stretch *stretch = member->stretch;
    if (stretch->results.size == 0 && worker->spare_results.data) {
        Buffer cold = stretch->results;
        stretch->results = worker->spare_results;
        worker->spare_results = cold;
    }
    member->result.at = stretch->results.size;
    if (!append_result(stretch, file, err)) {
        archive_fail(stretch->archive, err);
        return false;
    }
    member->result.size = stretch->results.size - member->result.at;
    stretch->largest_result = max_size(stretch->largest_result, member->result.size);
    uint8_t *header = stretch->heads.data + member->head.at + member->head.size - TAR_BLOCK;
    tar_header_seal((TarHeader *)header, file.head.size + file.body.size);
    return true;
}

static void send_report(const Member *member, const Sample *sample, FileReport report)
{
    Archive *archive = member->stretch->archive;
    Error cause;
    report.member = name_of(member);
    report.output_member = stretch_name(member->stretch, member->new_name);
    if (report.status == FILE_OK && sample->culprit) {
        error_set(&cause, ERR_INPUT,
                  sample->status == FILE_REJECTED ? "its sample, whose %s is rejected"
                                                  : "taken out with its sample, since %s failed",
                  name_of(sample->culprit));
        report.status = sample->status;
        report.error = cause.message;
        report.size = (OutputSize){0};
    }
    if (report.status == FILE_OK)
        atomic_fetch_add_explicit(&archive->pictures_done, 1, memory_order_relaxed);
    run_report(archive->run, archive->index, &report);
}

static bool hold_report(Member *member, const FileReport *report)
{
    Error err;
    HeldReport *held = member->held = allocate_zeroed(sizeof *held, &err);
    if (!held) {
        archive_fail(member->stretch->archive, &err);
        return false;
    }
    *held = (HeldReport){*report, *report->warnings, *report->route, *report->measures};
    held->report.warnings = &held->warnings;
    held->report.route = &held->route;
    held->report.measures = &held->measures;
    plan_hold(report->plan);
    return true;
}

static void send_held_reports(const Stretch *stretch, const Sample *sample)
{
    for (size_t i = sample->first; i < sample->end; i++) {
        const Member *member = stretch_member(stretch, i);
        if (!member->held)
            continue;
        send_report(member, sample, member->held->report);
        plan_release(member->held->report.plan);
        free(member->held);
    }
}

/* A failure outranks a rejection, and of two alike the first in the archive counts. */
static void blame(Sample *sample, const Member *member, FileStatus status)
{
    if (sample->culprit &&
        (status == sample->status ? sample->culprit < member : status != FILE_FAILED))
        return;
    sample->culprit = member;
    sample->status = status;
}

void member_finish(Worker *worker, Member *member, const FileReport *report)
{
    Stretch *stretch = member->stretch;
    Sample *sample = stretch_sample(stretch, member->sample);
    bool is_good = report && report->status == FILE_OK;
    if (report && !is_good)
        blame(sample, member, report->status);
    bool is_last = --sample->pending == 0;
    if (is_last)
        send_held_reports(stretch, sample);
    if (report && (is_last || !is_good || !hold_report(member, report)))
        send_report(member, sample, *report);
    if (--stretch->pending == 0)
        shelf_complete(worker, stretch);
}
