#include "files/record/record.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files/record/compact.h"
#include "files/record/record_state.h"
#include "files/record/source_name.h"
#include "files/record/way.h"
#include "files/stamp.h"

/* The record is compacted when it has a line to spare for every so many that are of use. */
enum { LINES_PER_SPARE_LINE = 4 };
/* A run looks for outputs that have gone only if the record has at most so many for each of its
 * own.
 */
enum { MAX_OUTPUTS_PER_OWN = 4 };

static bool load(Record *record, Error *err)
{
    RecordIndex *index = &record->index;
    record->borrowed = !record_file_exists(&record->file);
    if (!record_file_read(&record->file, record->borrowed, record_index_add, index, err))
        return false;
    record->old_lines = record->borrowed ? 0 : index->line_count;
    record->old_outputs = record->borrowed ? 0 : index->places.count;
    return true;
}

Record *record_open(const RecordParams *params, const FileList *list, Error *err)
{
    const char *output_directory = file_list_output_directory(list);
    if (!output_directory) {
        error_set(err, ERR_USAGE, "--incremental needs outputs that are files");
        return NULL;
    }
    Record *record = allocate_zeroed(sizeof *record, err);
    if (!record)
        return NULL;
    const char *directory = params->directory ? params->directory : output_directory;
    record->params = *params;
    record->list = list;
    record->output_directory = output_directory;
    clock_gettime(CLOCK_REALTIME, &record->opened);
    find_way(directory, output_directory, &record->way_to_outputs);
    record_file_init(&record->file, directory, params->shard_index, params->shard_count,
                     params->sync);
    record->failed = allocate_zeroed((file_list_count(list) + 1) * sizeof *record->failed, err);
    if (record->failed && load(record, err))
        return record;
    record_close(record, err);
    return NULL;
}

static bool name_in_record(const Record *record, const FileEntry *entry, Path *name)
{
    path_set(name, record->way_to_outputs.text, record->way_to_outputs.length);
    record_join_below(record, entry->output, name);
    return name->length && !name->too_long;
}

static uint64_t recipe_for(const Record *record, const FileEntry *entry)
{
    int format = format_index(entry->format);
    uint64_t facts[] = {htole64((uint64_t)format), htole64(format_library_version(entry->format)),
                        htole64(format_library_version(entry->input_named_as))};
    return hash_bytes(facts, sizeof facts,
                      record->params.recipes[entry->variant].of_format[format]);
}

static bool append(Record *record, const Provenance *provenance, const Path *name, Error *err)
{
    if (record->params.read_only)
        return true;
    RecordLine line;
    record_line_format(&line, provenance, name);
    if (!record_file_append(&record->file, &line, err))
        return false;
    atomic_fetch_add_explicit(&record->lines_added, 1, memory_order_relaxed);
    return true;
}

static bool has_time_of_input(const FileEntry *entry)
{
    struct stat input, output;
    return !entry->input || (stat(entry->input, &input) == 0 && stat(entry->output, &output) == 0 &&
                             mtime_is_kept(&input, &output));
}

/* Brings the stamps and the source in `now` up to date. */
static bool files_match(const Record *record, const FileEntry *entry, Provenance *now,
                        FileMark *input_seen)
{
    now->source = source_name_of(entry);
    return record_mark_matches(record, entry->output, entry->output_stamp, &now->output,
                               &(FileMark){0}) &&
           (!entry->input ||
            record_mark_matches(record, entry->input, entry->input_stamp, &now->input, input_seen));
}

bool record_is_current(Record *record, const FileEntry *entry, FileMark *input_seen,
                       OutputSize *size)
{
    Path name;
    RecordEntry *known =
        name_in_record(record, entry, &name) ? record_index_find(&record->index, &name) : NULL;
    if (!known)
        return false;
    known->is_taken = true;
    Provenance now = known->provenance;
    if (entry->listing_errno || (entry->input && path_is_standard(entry->input)) ||
        now.recipe != recipe_for(record, entry) || !files_match(record, entry, &now, input_seen))
        return false;
    bool is_renewed = memcmp(&now, &known->provenance, sizeof now) != 0;
    bool times_stand = !is_renewed && now.input.stamp != NO_STAMP && now.output.stamp != NO_STAMP;
    if (record->params.keeps_mtime && !times_stand && !has_time_of_input(entry))
        return false;
    if (is_renewed || record->borrowed) {
        Error ignored; /* the next run will only have to read the files again */
        append(record, &now, &name, &ignored);
    }
    *size = now.size;
    return true;
}

bool record_allows_writing(const Record *record, const FileEntry *entry, uint64_t hash, Error *err)
{
    struct stat status;
    if (!file_list_is_among_sources(record->list, entry) ||
        (lstat(entry->output, &status) != 0 && errno == ENOENT))
        return true;
    Path name;
    const RecordEntry *known =
        name_in_record(record, entry, &name) ? record_index_find(&record->index, &name) : NULL;
    FileMark seen = {0}, wanted = {.hash = hash};
    FileMark listed = known ? known->provenance.output : wanted;
    if (record_mark_matches(record, entry->output, NO_STAMP, &listed, &seen) ||
        record_mark_matches(record, entry->output, NO_STAMP, &wanted, &seen))
        return true;
    return error_set(
        err, ERR_OUTPUT, "%s is in the way: it %s, so it may be an original; move it or delete it",
        entry->output, known ? "has changed since it was written" : "is not in the record");
}

bool record_add(Record *record, const RecordedWork *work, Error *err)
{
    Path name;
    if (!work->written.is_file || !name_in_record(record, work->entry, &name))
        return true;
    Provenance provenance = {.recipe = recipe_for(record, work->entry),
                             .output = {work->output_hash, work->written.stamp},
                             .source = source_name_of(work->entry),
                             .size = work->size};
    if (work->input_status)
        provenance.input =
            (FileMark){work->input_hash, stamp_if_settled(work->input_status, record->opened)};
    return append(record, &provenance, &name, err);
}

void record_note_failure(Record *record, size_t index)
{
    record->failed[index] = true;
}

/* A run over a few inputs must not pay for looking at all the outputs of a large record. */
static void compact_if_worthwhile(Record *record)
{
    size_t own = file_list_output_count(record->list);
    bool drops_gone = record->old_outputs <= own * MAX_OUTPUTS_PER_OWN;
    size_t useful = drops_gone ? own : record->old_outputs;
    bool is_long = record->old_lines + record->lines_added > useful + useful / LINES_PER_SPARE_LINE;
    if (record->lists_gone_outputs && !record->borrowed && !record->params.read_only)
        record_file_compact(&record->file, true);
    else if (record->lines_added > 0 && is_long)
        record_file_compact(&record->file, drops_gone);
}

bool record_close(Record *record, Error *err)
{
    if (!record)
        return true;
    record_index_free(&record->index);
    bool done = record_file_sync(&record->file, err);
    if (done)
        compact_if_worthwhile(record);
    record_file_close(&record->file);
    free(record->failed);
    free(record);
    return done;
}
