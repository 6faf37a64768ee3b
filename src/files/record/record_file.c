#include "files/record/record_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"
#include "files/directory.h"
#include "files/input.h"
#include "files/output/output.h"

#define RECORD_NAME ".imgkiln-record"

enum { MAX_ATTEMPTS = 8 };

void record_file_init(RecordFile *file, const char *directory, uint32_t shard_index,
                      uint32_t shard_count, bool syncs)
{
    char name[NAME_MAX] = RECORD_NAME;
    if (shard_count > 1)
        snprintf(name, sizeof name, RECORD_NAME "-%" PRIu32 "-of-%" PRIu32, shard_index,
                 shard_count);
    path_set(&file->path, directory, strlen(directory));
    path_join(&file->path, name, strlen(name));
    file->syncs = syncs;
    pthread_mutex_init(&file->opening, NULL);
    atomic_init(&file->fd, -1);
}

void record_file_close(RecordFile *file)
{
    io_close(file->fd);
    pthread_mutex_destroy(&file->opening);
}

static void sibling_path(const RecordFile *file, const char *name, Path *path)
{
    path_set(path, file->path.text, path_directory_length(file->path.text));
    path_append_text(path, name);
}

/* What cannot be read or is of an unknown kind gives an empty text. */
static bool read_text(const char *path, Buffer *text, Error *err)
{
    bool exists;
    Error cause = {0};
    if (!input_read_existing(path, text, &exists, &cause) ||
        !record_text_is_known(buffer_bytes(text)))
        text->size = 0;
    return cause.kind != ERR_MEMORY || error_out_of_memory(err);
}

static bool read_siblings(const RecordFile *file, Buffer *text, Error *err)
{
    Path path;
    sibling_path(file, ".", &path);
    DIR *directory = opendir(path.text);
    if (!directory)
        return true;
    Buffer one = {0};
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(directory));) {
        if (strncmp(entry->d_name, RECORD_NAME, strlen(RECORD_NAME)) != 0)
            continue;
        sibling_path(file, entry->d_name, &path);
        done = read_text(path.text, &one, err);
        if (done && one.size)
            done =
                buffer_append(text, one.data, one.size, err) && buffer_append(text, "\n", 1, err);
    }
    buffer_free(&one);
    closedir(directory);
    return done;
}

bool record_file_load(const RecordFile *file, Buffer *text, bool *borrowed, Error *err)
{
    if (!read_text(file->path.text, text, err))
        return false;
    *borrowed = text->size == 0;
    return !*borrowed || read_siblings(file, text, err);
}

static bool append_text(int fd, const char *text, size_t length)
{
    return io_write(fd, (Bytes){(const uint8_t *)text, length}, (Bytes){0});
}

static bool has_known_header(int fd)
{
    uint8_t start[sizeof RECORD_HEADER "\r\n"];
    ssize_t count = pread(fd, start, sizeof start, 0);
    return count > 0 && record_text_is_known((Bytes){start, (size_t)count});
}

/* Appending runs share a lock, and a compacting one has it alone. On SMB a lock forbids writing to
 * the bytes that it covers, so it covers one that no record reaches. */
static bool set_lock(int fd, int command, short type)
{
    struct flock lock = {.l_type = type, .l_start = (off_t)1 << 62, .l_len = 1};
    return fcntl(fd, command, &lock) == 0;
}

/* Makes the open file ready for a line. ESTALE asks for it to be opened anew. */
static bool prepare(const char *path, int fd)
{
    /* This keeps other runs from compacting it. Without locks, some work may be redone. */
    set_lock(fd, F_OFD_SETLKW, F_RDLCK);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    bool replaced = status.st_nlink == 0;
    bool usable = S_ISREG(status.st_mode) && (status.st_size == 0 || has_known_header(fd));
    if (replaced || !usable) {
        if (replaced || unlink(path) == 0)
            errno = ESTALE;
        return false;
    }
    if (status.st_size == 0)
        return append_text(fd, RECORD_HEADER "\n", strlen(RECORD_HEADER "\n"));
    /* A line that was cut short must not take the next one with it. */
    char last;
    return (pread(fd, &last, 1, status.st_size - 1) == 1 && last == '\n') ||
           append_text(fd, "\n", 1);
}

static int open_for_appending(const RecordFile *file)
{
    const char *path = file->path.text;
    Path directory;
    sibling_path(file, "", &directory);
    if (!directory_make(directory.text, file->syncs))
        return -1;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        int fd = io_open(AT_FDCWD, path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW, DEFFILEMODE);
        if (fd >= 0 && prepare(path, fd))
            return fd;
        io_close(fd);
        /* A link, or another user's record, is replaced as an output would be. */
        int code = errno;
        if (code != ESTALE && !((code == ELOOP || code == EACCES) && unlink(path) == 0)) {
            errno = code;
            break;
        }
    }
    return -1;
}

bool record_file_append(RecordFile *file, const RecordLine *line, Error *err)
{
    if (file->fd < 0) {
        pthread_mutex_lock(&file->opening);
        if (file->fd < 0)
            file->fd = open_for_appending(file);
        pthread_mutex_unlock(&file->opening);
    }
    if (file->fd >= 0 && append_text(file->fd, line->text, line->length))
        return true;
    return io_write_error(err, file->path.text);
}

bool record_file_sync(const RecordFile *file, Error *err)
{
    if (!file->syncs || file->fd < 0)
        return true;
    Path directory;
    sibling_path(file, ".", &directory);
    return ((fsync(file->fd) == 0 || errno == EINVAL) &&
            directory_sync(AT_FDCWD, directory.text)) ||
           io_write_error(err, file->path.text);
}

/* Without a cursor, the output is not looked for. */
static bool is_worth_keeping(const RecordFile *file, Bytes line, DirectoryCursor *cursor)
{
    Provenance provenance;
    Path relative, output;
    if (!record_line_parse(line, &provenance, &relative))
        return false;
    sibling_path(file, relative.text, &output);
    struct stat status;
    return !cursor || cursor_stat(cursor, output.text, &status, 0);
}

static bool gather_kept_lines(const RecordFile *file, const RecordIndex *index, bool drops_gone,
                              Buffer *kept, Error *err)
{
    DirectoryCursor cursor;
    cursor_init(&cursor);
    bool done = buffer_append(kept, RECORD_HEADER "\n", strlen(RECORD_HEADER "\n"), err);
    for (size_t i = 0; done && i < index->offsets.count; i++) {
        Bytes line = record_index_line(index, index->offsets.pairs[i].value);
        if (is_worth_keeping(file, line, drops_gone ? &cursor : NULL))
            done =
                buffer_append(kept, line.data, line.size, err) && buffer_append(kept, "\n", 1, err);
    }
    cursor_close(&cursor);
    return done;
}

static void replace_file(const RecordFile *file, Bytes text, Error *err)
{
    OutputWriter *writer = output_writer_create(&(OutputParams){.sync = file->syncs}, err);
    if (writer)
        output_write(writer, file->path.text, (FileParts){.body = text}, NULL, err);
    output_writer_destroy(writer);
}

static bool lock_alone(int fd)
{
    /* SMB cannot turn a shared lock into an exclusive one. */
    set_lock(fd, F_OFD_SETLK, F_UNLCK);
    if (!set_lock(fd, F_OFD_SETLK, F_WRLCK) && (errno == EAGAIN || errno == EACCES))
        return false;
    /* In between, another run may have replaced the file. */
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink > 0;
}

void record_file_compact(RecordFile *file, bool drops_gone)
{
    Buffer text = {0}, kept = {0};
    RecordIndex index = {0};
    Error ignored;
    if (lock_alone(file->fd) && read_text(file->path.text, &text, &ignored) && text.size &&
        record_index_build(&index, buffer_bytes(&text), &ignored) &&
        gather_kept_lines(file, &index, drops_gone, &kept, &ignored))
        replace_file(file, buffer_bytes(&kept), &ignored);
    record_index_free(&index);
    buffer_free(&text);
    buffer_free(&kept);
}
