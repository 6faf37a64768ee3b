#include "cli/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/log_entry.h"
#include "core/clock.h"
#include "files/directory.h"
#include "files/path.h"

/* Writes are whole lines, and short enough to stay whole in a pipe that shards share. */
enum { PIPE_FLUSH_BYTES = PIPE_BUF / 2, DISK_FLUSH_BYTES = 32 << 10 };
/* A slow run's lines go out at once, for whoever is watching the log. */
static const double FLUSH_SECONDS = 0.01;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *name;
    int fd;
    atomic_bool is_on_disk;
    bool syncs;
    bool is_eager; /* a replaced file's line must not wait, since a kill would lose it */
    FILE *pending; /* in memory, over `bytes`; NULL unless the log is open */
    char *bytes;
    size_t size;
    double flushed_at;
    int failure; /* the errno that ended all writing, or 0 */
} sink;

/* Takes the unfinished line off the end of a file that filled up after `written` more bytes. */
static void drop_partial_line(size_t written)
{
    const char *line_end = memrchr(sink.bytes, '\n', written);
    size_t whole = line_end ? (size_t)(line_end - sink.bytes) + 1 : 0;
    off_t end = lseek(sink.fd, 0, SEEK_CUR);
    if (whole < written && end >= 0 && ftruncate(sink.fd, end - (off_t)(written - whole)) == 0)
        lseek(sink.fd, 0, SEEK_END);
}

static void write_pending(void)
{
    size_t written = 0;
    while (written < sink.size && !sink.failure) {
        ssize_t count = write(sink.fd, sink.bytes + written, sink.size - written);
        if (count >= 0) {
            written += (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = sink.fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            sink.failure = errno;
            drop_partial_line(written);
        }
    }
    rewind(sink.pending);
    fflush(sink.pending);
    sink.flushed_at = clock_now();
}

static bool check_failure(Error *err)
{
    if (sink.failure)
        return error_from_errno(err, ERR_FATAL, sink.failure, "%s: cannot write the log",
                                sink.name);
    return true;
}

bool log_open(const char *path, const OutputParams *output, Error *err)
{
    bool is_standard = path_is_standard(path);
    /* Opening a FIFO waits, so a signal must be able to take the lock meanwhile. */
    int fd = is_standard ? dup(STDOUT_FILENO)
                         : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOCTTY, 0666);
    int failure = fd < 0 ? errno : 0;
    struct stat status;
    sink.is_on_disk = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);

    pthread_mutex_lock(&lock);
    sink.name = is_standard ? "standard output" : path;
    sink.fd = fd;
    sink.syncs = output->sync && sink.is_on_disk;
    sink.is_eager = output->in_place;
    sink.failure = failure;
    if (!failure) {
        sink.pending = open_memstream(&sink.bytes, &sink.size);
        sink.failure = sink.pending ? 0 : ENOMEM;
    }
    bool ok = check_failure(err);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool log_is_on_disk(void)
{
    return sink.is_on_disk;
}

/* To be given to free; or NULL. */
static char *format_line(const FileReport *report)
{
    char *line = NULL;
    size_t size;
    FILE *to = open_memstream(&line, &size);
    if (!to)
        return NULL;
    log_entry_put(report, to);
    bool is_whole = !ferror(to);
    if (fclose(to) == 0 && is_whole)
        return line;
    free(line);
    return NULL;
}

static bool is_flush_due(void)
{
    return sink.is_eager || sink.size >= (sink.is_on_disk ? DISK_FLUSH_BYTES : PIPE_FLUSH_BYTES) ||
           clock_now() - sink.flushed_at >= FLUSH_SECONDS;
}

bool log_add(const FileReport *report, Error *err)
{
    /* Formatting takes microseconds, for which the other workers should not have to wait. */
    char *line = format_line(report);
    pthread_mutex_lock(&lock);
    if (sink.pending && !sink.failure) {
        if (!line || fputs(line, sink.pending) == EOF || fflush(sink.pending) != 0)
            sink.failure = ENOMEM;
        else if (is_flush_due())
            write_pending();
    }
    bool ok = check_failure(err);
    pthread_mutex_unlock(&lock);
    free(line);
    return ok;
}

static bool sync_log(void)
{
    Path directory;
    path_set(&directory, sink.name, path_directory_length(sink.name));
    return (fsync(sink.fd) == 0 || errno == EINVAL) &&
           directory_sync(AT_FDCWD, path_or_dot(&directory));
}

bool log_close(Error *err)
{
    pthread_mutex_lock(&lock);
    if (sink.pending) {
        write_pending();
        fclose(sink.pending);
        free(sink.bytes);
        sink.pending = NULL;
        if (sink.syncs && !sink.failure && !sync_log())
            sink.failure = errno;
        if (close(sink.fd) != 0 && !sink.failure)
            sink.failure = errno;
    }
    bool ok = check_failure(err);
    pthread_mutex_unlock(&lock);
    return ok;
}
