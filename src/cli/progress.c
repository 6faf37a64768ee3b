#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/console.h"
#include "core/clock.h"
#include "core/thread.h"

enum {
    TICK_NANOSECONDS = 100000000,
    NANOSECONDS = 1000000000,
    DEFAULT_COLUMNS = 80,
    MIN_BAR = 10,
    MAX_BAR = 30,
    BAR_FRAME = 3, /* two brackets and a space */
    PART_SIZE = 48,
};

/* The parts of the text, in the order in which a narrow terminal keeps them. */
enum { PART_PERCENT, PART_FILES, PART_TIME_LEFT, PART_RATE, PART_COUNT };

static int terminal_columns(void)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : DEFAULT_COLUMNS;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void describe_time_left(double seconds, char part[PART_SIZE])
{
    long whole = (long)ceil(seconds), minutes = whole / 60;
    if (minutes >= 60)
        snprintf(part, PART_SIZE, "  %ld:%02ld:%02ld left", minutes / 60, minutes % 60, whole % 60);
    else
        snprintf(part, PART_SIZE, "  %ld:%02ld left", minutes, whole % 60);
}

/* Writes as many parts as fit in `room`, and returns their length. */
static int describe(const Progress *progress, size_t done, size_t total, int room, char *text)
{
    char parts[PART_COUNT][PART_SIZE] = {""};
    int digits = snprintf(NULL, 0, "%zu", total);
    snprintf(parts[PART_PERCENT], PART_SIZE, "%3zu%%", done * 100 / total);
    snprintf(parts[PART_FILES], PART_SIZE, "  %*zu/%zu", digits, done, total);
    if (done) {
        double rate = (double)done / (clock_now() - progress->start);
        describe_time_left((double)(total - done) / rate, parts[PART_TIME_LEFT]);
        snprintf(parts[PART_RATE], PART_SIZE, "  %.*f files/s", rate < 10 ? 1 : 0, rate);
    }

    char *end = text;
    *end = '\0';
    for (int i = 0; i < PART_COUNT && end - text + (int)strlen(parts[i]) <= room; i++)
        end = stpcpy(end, parts[i]);
    return (int)(end - text);
}

static void draw(const Progress *progress)
{
    /* Some terminals wrap as soon as the last column is written. */
    int room = terminal_columns() - 1;
    size_t done = atomic_load_explicit(progress->done, memory_order_relaxed);
    size_t total = max_size(*progress->total, done);
    char text[PART_COUNT * PART_SIZE];
    int width = min_int(room - describe(progress, done, total, room, text) - BAR_FRAME, MAX_BAR);
    if (width < MIN_BAR) {
        console_show_status(text);
        return;
    }

    const char *no_colour = getenv("NO_COLOR");
    bool colour = !no_colour || !*no_colour;
    char bar[MAX_BAR + 1] = "";
    memset(bar, ' ', (size_t)width);
    memset(bar, '#', done * (size_t)width / total);
    char line[STATUS_LINE_SIZE];
    snprintf(line, sizeof line, "[%s%s%s] %s", colour ? "\033[32m" : "", bar,
             colour ? "\033[0m" : "", text);
    console_show_status(line);
}

/* False once the bar is to stop. */
static bool wait_for_tick(Progress *progress)
{
    struct timespec tick;
    clock_gettime(CLOCK_MONOTONIC, &tick);
    tick.tv_sec += (tick.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS;
    tick.tv_nsec = (tick.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS;

    pthread_mutex_lock(&progress->lock);
    int timed_out = 0;
    while (!progress->stopping && !timed_out)
        timed_out = pthread_cond_timedwait(&progress->wake, &progress->lock, &tick);
    bool goes_on = !progress->stopping;
    pthread_mutex_unlock(&progress->lock);
    return goes_on;
}

static void *keep_drawing(void *context)
{
    Progress *progress = context;
    while (wait_for_tick(progress))
        if (!is_in_background())
            draw(progress);
    return NULL;
}

void progress_start(Progress *progress, const atomic_size_t *done, const atomic_size_t *total)
{
    const char *terminal = getenv("TERM");
    if (*total < 2 || !isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    *progress = (Progress){.done = done, .total = total, .start = clock_now()};
    pthread_mutex_init(&progress->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&progress->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    /* With no thread to spare, the run does without a bar. */
    progress->running = thread_start(&progress->thread, keep_drawing, progress);
}

void progress_stop(Progress *progress)
{
    if (!progress->running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    pthread_cond_destroy(&progress->wake);
    pthread_mutex_destroy(&progress->lock);
    progress->running = false;
    console_end_status();
}
