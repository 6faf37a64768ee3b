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

#include "cli/escape.h"
#include "core/bytes.h"
#include "core/clock.h"
#include "core/utf8.h"
#include "files/directory.h"
#include "files/path.h"

/* Writes are whole lines, and short enough to stay whole in a pipe that shards share. */
enum { FLUSH_BYTES = PIPE_BUF / 2 };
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

static void put_text_field(const char *key, const char *value, FILE *to)
{
    fprintf(to, ",\"%s\":", key);
    put_json_string(value, to);
}

/* 0 stands for a number that is not known. */
static void put_number_field(const char *key, size_t value, FILE *to)
{
    if (value)
        fprintf(to, ",\"%s\":%zu", key, value);
    else
        fprintf(to, ",\"%s\":null", key);
}

static void put_exact_name(const char *key, const char *name, FILE *to)
{
    if (!name || is_utf8(bytes_of_text(name)))
        return;
    fprintf(to, ",\"%s\":\"", key);
    put_base64(name, to);
    fputc('"', to);
}

static void put_warnings(const Warnings *warnings, FILE *to)
{
    fputs(",\"warnings\":[", to);
    for (int i = 0; warnings && i < warnings->count; i++) {
        if (i)
            fputc(',', to);
        put_json_string(warnings->messages[i], to);
    }
    fputc(']', to);
}

static void put_each(const Bindings *each, FILE *to)
{
    fputs(",\"each\":{", to);
    for (int i = 0; each && i < each->count; i++) {
        fprintf(to, "%s\"%s\":", i ? "," : "", each->at[i].name);
        put_json_string(each->at[i].value, to);
    }
    fputc('}', to);
}

static const char *processor(const FileReport *report, bool on_gpu)
{
    if (!report->was_made)
        return NULL;
    return on_gpu ? "cuda" : "cpu";
}

static void put_entry(const FileReport *report, FILE *to)
{
    static const char *const status_names[FILE_STATUS_COUNT] = {
        [FILE_OK] = "ok",           [FILE_SKIPPED] = "skipped",   [FILE_FAILED] = "failed",
        [FILE_DIFFERS] = "differs", [FILE_REJECTED] = "rejected",
    };
    bool has_result = report->plan && report->status != FILE_FAILED;
    Shape result = has_result ? report->plan->result : (Shape){0};
    Route route = report->route ? *report->route : (Route){0};

    fputs("{\"input\":", to);
    put_json_string(report->input, to);
    put_exact_name("input_base64", report->input, to);
    put_text_field("output", report->output && *report->output ? report->output : NULL, to);
    put_exact_name("output_base64", report->output, to);
    put_each(report->each, to);
    put_text_field("format", report->format ? report->format->words[0] : NULL, to);
    put_text_field("status", status_names[report->status], to);
    put_text_field("error", report->error, to);
    put_warnings(report->warnings, to);
    put_number_field("width", (size_t)result.width, to);
    put_number_field("height", (size_t)result.height, to);
    put_number_field("bytes", report->bytes, to);
    put_number_field("source_width", (size_t)report->source.width, to);
    put_number_field("source_height", (size_t)report->source.height, to);
    put_number_field("orientation", (size_t)report->orientation, to);
    put_text_field("backend", processor(report, route.filters_on_gpu), to);
    put_text_field("decoder", processor(report, route.decodes_on_gpu), to);
    put_text_field("encoder", processor(report, route_encodes_on_gpu(&route)), to);
    fputs("}\n", to);
}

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

bool log_add(const FileReport *report, Error *err)
{
    pthread_mutex_lock(&lock);
    if (sink.pending && !sink.failure) {
        put_entry(report, sink.pending);
        if (fflush(sink.pending) != 0 || ferror(sink.pending))
            sink.failure = ENOMEM;
        else if (sink.is_eager || sink.size >= FLUSH_BYTES ||
                 clock_now() - sink.flushed_at >= FLUSH_SECONDS)
            write_pending();
    }
    bool ok = check_failure(err);
    pthread_mutex_unlock(&lock);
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
