#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

#include "cli/escape.h"

#define ERASE_LINE "\r\033[K"

/* Room for an input, an output and a cause. */
enum { MESSAGE_SIZE = 3 * PATH_MAX };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char status_line[STATUS_LINE_SIZE];
static bool status_ended;
static FILE *messages; /* standard error */

/* dav1d and libde265 print about damaged files, and their callers give no way to stop that. So the
 * name `stderr` is left to them, for a stream that goes nowhere. */
static void silence_libraries(void)
{
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (nowhere)
        stderr = nowhere;
}

bool console_init(Error *err)
{
    /* A line leaves in one write, so that streams and processes that share a file do not mix. */
    static char message_buffer[MESSAGE_SIZE];
    messages = stderr;
    silence_libraries();
    setvbuf(messages, message_buffer, _IOFBF, sizeof message_buffer);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        int wrong_direction = fd == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", wrong_direction) != fd)
            return error_from_errno(err, ERR_FATAL, errno, "/dev/null");
    }
    return true;
}

static void print_line(const char *prefix, const char *format, va_list args)
{
    char text[MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, args);

    pthread_mutex_lock(&lock);
    if (status_line[0])
        fputs(ERASE_LINE, messages);
    fputs(prefix, messages);
    put_escaped(text, messages);
    fprintf(messages, "\n%s", status_line);
    fflush(messages);
    pthread_mutex_unlock(&lock);
}

void console_message(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line("imgkiln: ", format, args);
    va_end(args);
}

void console_detail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line("", format, args);
    va_end(args);
}

void console_show_status(const char *line)
{
    pthread_mutex_lock(&lock);
    if (!status_ended) {
        snprintf(status_line, sizeof status_line, "%s", line);
        /* Erasing only what is left over spares a flicker. */
        fprintf(messages, "\r%s\033[K", status_line);
        fflush(messages);
    }
    pthread_mutex_unlock(&lock);
}

void console_end_status(void)
{
    pthread_mutex_lock(&lock);
    if (status_line[0]) {
        fputs(ERASE_LINE, messages);
        fflush(messages);
    }
    status_line[0] = '\0';
    status_ended = true;
    pthread_mutex_unlock(&lock);
}

bool console_check_output(Error *err)
{
    /* The stream remembers that it failed, but not why. */
    static int cause;
    if (!ferror(stdout))
        return true;
    if (!cause)
        cause = errno ? errno : EIO;
    return error_from_errno(err, ERR_FATAL, cause, "standard output");
}

bool console_flush_output(Error *err)
{
    fflush(stdout);
    return console_check_output(err);
}
