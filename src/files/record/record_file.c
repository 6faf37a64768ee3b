#include "files/record/record_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"
#include "files/directory.h"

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

void record_file_sibling(const RecordFile *file, const char *name, Path *path)
{
    path_set(path, file->path.text, path_directory_length(file->path.text));
    path_append_text(path, name);
}

static int version_of(int fd)
{
    uint8_t start[sizeof RECORD_HEADER "\r\n"];
    ssize_t count = pread(fd, start, sizeof start, 0);
    return count > 0 ? record_text_version((Bytes){start, (size_t)count}) : 0;
}

/* -1 unless the file is a record of a known version. */
static int open_for_reading(const char *path)
{
    int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    if (fd >= 0 && version_of(fd))
        return fd;
    io_close(fd);
    return -1;
}

bool record_file_exists(const RecordFile *file)
{
    int fd = open_for_reading(file->path.text);
    io_close(fd);
    return fd >= 0;
}

bool record_read_lines(const char *path, LineReader reader, void *context, bool *is_whole,
                       Error *err)
{
    *is_whole = false;
    int fd = open_for_reading(path);
    FILE *stream = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!stream) {
        io_close(fd);
        return fd < 0 || error_out_of_memory(err);
    }
    char *line = NULL;
    size_t capacity = 0;
    bool done = true;
    ssize_t length = getline(&line, &capacity, stream); /* the header */
    while (done && length >= 0 && (length = getline(&line, &capacity, stream)) >= 0)
        done = reader(context, (Bytes){(const uint8_t *)line, (size_t)length}, err);
    *is_whole = feof(stream);
    if (done && !*is_whole && errno == ENOMEM)
        done = error_out_of_memory(err);
    free(line);
    fclose(stream);
    return done;
}

bool record_file_read(const RecordFile *file, bool whole_directory, LineReader reader,
                      void *context, Error *err)
{
    bool is_whole;
    if (!whole_directory)
        return record_read_lines(file->path.text, reader, context, &is_whole, err);
    Path path;
    record_file_sibling(file, ".", &path);
    DIR *directory = opendir(path.text);
    if (!directory)
        return true;
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(directory));) {
        record_file_sibling(file, entry->d_name, &path);
        if (strncmp(entry->d_name, RECORD_NAME, strlen(RECORD_NAME)) == 0)
            done = record_read_lines(path.text, reader, context, &is_whole, err);
    }
    closedir(directory);
    return done;
}

static bool append_text(int fd, const char *text, size_t length)
{
    return io_write(fd, (Bytes){(const uint8_t *)text, length}, (Bytes){0});
}

/* Every line of version 1 is one of version 2, so only the header's digit has to change. */
static bool upgrade(int fd)
{
    off_t digit = sizeof RECORD_HEADER_START - 1;
    return fcntl(fd, F_SETFL, 0) == 0 && pwrite(fd, &RECORD_HEADER[digit], 1, digit) == 1 &&
           fcntl(fd, F_SETFL, O_APPEND) == 0;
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
    int version = S_ISREG(status.st_mode) ? version_of(fd) : 0;
    bool usable = version || (S_ISREG(status.st_mode) && status.st_size == 0);
    if (replaced || !usable) {
        if (replaced || unlink(path) == 0)
            errno = ESTALE;
        return false;
    }
    if (status.st_size == 0)
        return append_text(fd, RECORD_HEADER "\n", strlen(RECORD_HEADER "\n"));
    if (version < RECORD_VERSION && !upgrade(fd))
        return false;
    /* A line that was cut short must not take the next one with it. */
    char last;
    return (pread(fd, &last, 1, status.st_size - 1) == 1 && last == '\n') ||
           append_text(fd, "\n", 1);
}

static int open_for_appending(const RecordFile *file)
{
    const char *path = file->path.text;
    Path directory;
    record_file_sibling(file, "", &directory);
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

static bool is_open(RecordFile *file)
{
    if (file->fd < 0) {
        pthread_mutex_lock(&file->opening);
        if (file->fd < 0)
            file->fd = open_for_appending(file);
        pthread_mutex_unlock(&file->opening);
    }
    return file->fd >= 0;
}

bool record_file_append(RecordFile *file, const RecordLine *line, Error *err)
{
    if (is_open(file) && append_text(file->fd, line->text, line->length))
        return true;
    return io_write_error(err, file->path.text);
}

bool record_file_sync(const RecordFile *file, Error *err)
{
    if (!file->syncs || file->fd < 0)
        return true;
    Path directory;
    record_file_sibling(file, ".", &directory);
    return ((fsync(file->fd) == 0 || errno == EINVAL) &&
            directory_sync(AT_FDCWD, directory.text)) ||
           io_write_error(err, file->path.text);
}

bool record_file_lock_alone(RecordFile *file)
{
    if (!is_open(file))
        return false;
    int fd = file->fd;
    /* SMB cannot turn a shared lock into an exclusive one. */
    set_lock(fd, F_OFD_SETLK, F_UNLCK);
    if (!set_lock(fd, F_OFD_SETLK, F_WRLCK) && (errno == EAGAIN || errno == EACCES))
        return false;
    /* In between, another run may have replaced the file. */
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink > 0;
}
