#include "files/record/compact.h"

#include <errno.h>
#include <string.h>

#include "core/io.h"
#include "files/directory.h"
#include "files/output/output.h"
#include "files/record/record_index.h"

enum { WRITE_BYTES = 64 << 10 };

typedef struct {
    const RecordFile *file;
    bool drops_gone;
    RecordIndex index;
    DirectoryCursor cursor;
    Buffer pending;
    int fd; /* of the new record */
} Compaction;

static bool is_gone(Compaction *compaction, const Path *name)
{
    Path output;
    record_file_sibling(compaction->file, name->text, &output);
    struct stat status;
    return !cursor_stat(&compaction->cursor, output.text, &status, 0) &&
           (errno == ENOENT || errno == ENOTDIR);
}

static bool write_pending(Compaction *compaction, Error *err)
{
    Bytes text = buffer_bytes(&compaction->pending);
    compaction->pending.size = 0;
    return io_write(compaction->fd, text, (Bytes){0}) ||
           io_write_error(err, compaction->file->path.text);
}

static bool copy_line(void *context, Bytes line, Error *err)
{
    Compaction *compaction = context;
    Provenance provenance;
    Path name;
    if (!record_index_take(&compaction->index, line, &provenance, &name) ||
        (compaction->drops_gone && is_gone(compaction, &name)))
        return true;
    RecordLine copy;
    record_line_format(&copy, &provenance, &name);
    return buffer_append(&compaction->pending, copy.text, copy.length, err) &&
           (compaction->pending.size < WRITE_BYTES || write_pending(compaction, err));
}

static bool read_whole(const char *path, LineReader reader, void *context, Error *err)
{
    bool is_whole;
    return record_read_lines(path, reader, context, &is_whole, err) && is_whole;
}

static void rewrite(Compaction *compaction, OutputWriter *writer, Error *err)
{
    const char *path = compaction->file->path.text;
    if (!read_whole(path, record_index_add, &compaction->index, err) ||
        !buffer_append(&compaction->pending, RECORD_HEADER "\n", strlen(RECORD_HEADER "\n"), err) ||
        output_begin(writer, path, &compaction->fd, err) != OUTPUT_WRITTEN)
        return;
    record_index_shrink(&compaction->index);
    if (read_whole(path, copy_line, compaction, err) && write_pending(compaction, err))
        output_commit(writer, path, &(WrittenFile){0}, err);
    else
        output_abandon(writer);
}

void record_file_compact(RecordFile *file, bool drops_gone)
{
    if (!record_file_lock_alone(file))
        return;
    Error ignored;
    Compaction compaction = {.file = file, .drops_gone = drops_gone};
    cursor_init(&compaction.cursor);
    OutputWriter *writer = output_writer_create(&(OutputParams){.sync = file->syncs}, &ignored);
    if (writer)
        rewrite(&compaction, writer, &ignored);
    output_writer_destroy(writer);
    cursor_close(&compaction.cursor);
    record_index_free(&compaction.index);
    buffer_free(&compaction.pending);
}
