#include "files/record/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/io.h"
#include "files/listing/directory.h"
#include "files/record/record_file.h"
#include "files/stamp.h"

/* The record is compacted when it has a line to spare for every so many that the run used. */
enum { LINES_PER_SPARE_LINE = 4 };

struct Record {
    uint64_t recipe;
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

static bool make_absolute(const char *directory, Path *absolute)
{
    DirectoryPlace place;
    char real[PATH_MAX];
    if (!directory_locate(directory, strlen(directory), &place) ||
        !realpath(path_or_dot(&place.existing), real))
        return false;
    path_set(absolute, real, strlen(real));
    path_join(absolute, place.missing.text, place.missing.length);
    path_join(absolute, "", 0);
    return true;
}

/* Outputs are recorded relative to the record, so that the two can move together. */
static void find_way(const char *from_directory, const char *to_directory, Path *way)
{
    Path from, to;
    path_set(way, "", 0);
    if (!make_absolute(from_directory, &from) || !make_absolute(to_directory, &to))
        return;
    size_t shared = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++)
        if (from.text[i] == '/')
            shared = i + 1;
    for (size_t i = shared; i < from.length; i++)
        if (from.text[i] == '/')
            path_append_text(way, "../");
    path_append_text(way, to.text + shared);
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
    record->recipe = params->recipe;
    record->read_only = params->read_only;
    record->output_directory = output_directory;
    record->entry_count = file_list_count(list);
    clock_gettime(CLOCK_REALTIME, &record->opened);
    find_way(directory, output_directory, &record->way_to_outputs);
    record_file_init(&record->file, directory, params->shard_index, params->shard_count);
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
    return hash_bytes(&format, sizeof format, record->recipe);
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
    if (!S_ISREG(work->output_status->st_mode) || !name_in_record(record, work->entry, &name))
        return true;
    Provenance provenance = {
        .recipe = recipe_for(record, work->entry),
        .output = {.hash = hash_parts(work->output.head, work->output.body),
                   .stamp = stamp_of(work->output_status)},
    };
    if (work->input_status)
        provenance.input =
            (FileMark){.hash = hash_bytes(work->input.data, work->input.size, 0),
                       .stamp = stamp_if_settled(work->input_status, record->opened)};
    return append(record, &provenance, &name, err);
}

static bool is_worth_compacting(const Record *record)
{
    size_t lines = record->lines_added + (record->borrowed ? 0 : record->index.line_count);
    return record->lines_added > 0 &&
           lines > record->entry_count + record->entry_count / LINES_PER_SPARE_LINE;
}

bool record_close(Record *record, Error *err)
{
    if (!record)
        return true;
    record_index_free(&record->index);
    buffer_free(&record->text);
    bool done = !is_worth_compacting(record) || record_file_compact(&record->file, err);
    record_file_close(&record->file);
    free(record);
    return done;
}
