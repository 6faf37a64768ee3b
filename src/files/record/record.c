#include "files/record/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/io.h"
#include "files/record/record_file.h"
#include "files/record/way.h"
#include "files/stamp.h"

/* The record is compacted when it has a line to spare for every so many that are of use. */
enum { LINES_PER_SPARE_LINE = 4 };
/* A run looks for outputs that have gone only if the record has at most so many for each input. */
enum { OUTPUTS_PER_INPUT = 4 };

struct Record {
    const uint64_t *recipes;
    bool read_only;
    struct timespec opened;
    const char *output_directory; /* as the outputs' paths spell it */
    Path way_to_outputs;          /* from the record's directory */
    RecordFile file;
    Buffer text;
    bool borrowed; /* the text is that of other shards' records */
    RecordIndex index;
    size_t entry_count;
    atomic_size_t lines_added;
};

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
    record->recipes = params->recipes;
    record->read_only = params->read_only;
    record->output_directory = output_directory;
    record->entry_count = file_list_output_count(list);
    clock_gettime(CLOCK_REALTIME, &record->opened);
    find_way(directory, output_directory, &record->way_to_outputs);
    record_file_init(&record->file, directory, params->shard_index, params->shard_count,
                     params->sync);
    if (record_file_load(&record->file, &record->text, &record->borrowed, err) &&
        record_index_build(&record->index, buffer_bytes(&record->text), err))
        return record;
    record_close(record, err);
    return NULL;
}

static bool name_in_record(const Record *record, const FileEntry *entry, Path *name)
{
    /* The output's path is the output directory's, give or take a ".", and then some more. */
    const char *directory = record->output_directory, *at = entry->output;
    for (size_t length; (length = path_next_component(&directory)) > 0; directory += length) {
        size_t skipped = path_next_component(&at);
        at += skipped;
    }
    path_set(name, record->way_to_outputs.text, record->way_to_outputs.length);
    for (size_t length; (length = path_next_component(&at)) > 0; at += length)
        path_join(name, at, length);
    return name->length && !name->too_long;
}

static uint64_t recipe_for(const Record *record, const FileEntry *entry)
{
    uint8_t format = (uint8_t)format_index(entry->format);
    return hash_bytes(&format, sizeof format, record->recipes[entry->variant]);
}

static bool append(Record *record, const Provenance *provenance, const Path *name, Error *err)
{
    if (record->read_only)
        return true;
    RecordLine line;
    record_line_format(&line, provenance, name);
    if (!record_file_append(&record->file, &line, err))
        return false;
    atomic_fetch_add_explicit(&record->lines_added, 1, memory_order_relaxed);
    return true;
}

/* Whether the file still has the marked content. If that took reading it, the stamp is renewed. */
static bool still_matches(const Record *record, const char *path, uint64_t stamp, FileMark *mark)
{
    if (stamp != NO_STAMP && stamp == mark->stamp)
        return true;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (stamp_of(&status) == mark->stamp)
        return true;
    uint64_t hash;
    int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    bool matches = fd >= 0 && hash_file(fd, &hash) && hash == mark->hash;
    io_close(fd);
    mark->stamp = stamp_if_settled(&status, record->opened);
    return matches;
}

bool record_is_current(Record *record, const FileEntry *entry)
{
    if (entry->listing_errno || (entry->input && path_is_standard(entry->input)))
        return false;
    Path name;
    Provenance known;
    if (!name_in_record(record, entry, &name) ||
        !record_index_find(&record->index, &name, &known) ||
        known.recipe != recipe_for(record, entry))
        return false;
    Provenance now = known;
    if (!still_matches(record, entry->output, entry->output_stamp, &now.output) ||
        (entry->input && !still_matches(record, entry->input, entry->input_stamp, &now.input)))
        return false;
    if (record->borrowed || memcmp(&now, &known, sizeof now) != 0) {
        Error ignored; /* the next run will only have to read the files again */
        append(record, &now, &name, &ignored);
    }
    return true;
}

bool record_add(Record *record, const RecordedWork *work, Error *err)
{
    Path name;
    if (!work->written.is_file || !name_in_record(record, work->entry, &name))
        return true;
    Provenance provenance = {
        .recipe = recipe_for(record, work->entry),
        .output = {.hash = work->output_hash, .stamp = work->written.stamp},
    };
    if (work->input_status)
        provenance.input =
            (FileMark){.hash = work->input_hash,
                       .stamp = stamp_if_settled(work->input_status, record->opened)};
    return append(record, &provenance, &name, err);
}

/* A run over a few inputs must not pay for looking at all the outputs of a large record. */
static void compact_if_worthwhile(Record *record, size_t old_lines, size_t old_outputs)
{
    bool drops_gone = old_outputs <= record->entry_count * OUTPUTS_PER_INPUT;
    size_t useful = drops_gone ? record->entry_count : old_outputs;
    if (record->lines_added > 0 &&
        old_lines + record->lines_added > useful + useful / LINES_PER_SPARE_LINE)
        record_file_compact(&record->file, drops_gone);
}

bool record_close(Record *record, Error *err)
{
    if (!record)
        return true;
    size_t old_lines = record->borrowed ? 0 : record->index.line_count;
    size_t old_outputs = record->borrowed ? 0 : record->index.offsets.count;
    record_index_free(&record->index);
    buffer_free(&record->text);
    bool done = record_file_sync(&record->file, err);
    if (done)
        compact_if_worthwhile(record, old_lines, old_outputs);
    record_file_close(&record->file);
    free(record);
    return done;
}
