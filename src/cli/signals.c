#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/log.h"
#include "cli/status.h"
#include "core/thread.h"
#include "files/output/temporary.h"
#include "files/output/unreported.h"

/* How long a dying process waits for a pipe or a terminal that nobody reads, and for a disk. */
static const struct timeval STREAM_PATIENCE = {.tv_usec = 500000}, DISK_PATIENCE = {.tv_sec = 60};

enum { POLL_MICROSECONDS = 1000 };

static sigset_t watched;
static atomic_int caught;

static void unblock(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

/* The parent sees the process die of the signal, so that a shell loop around it stops too. */
static void raise_again(void)
{
    unblock(caught);
    raise(caught);
    /* A container's first process cannot die of its own signal. */
    _exit(STATUS_SIGNAL_BASE + caught);
}

static void on_deadline(int number)
{
    (void)number;
    raise_again();
}

static void set_deadline(struct timeval patience)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_deadline}, NULL);
    unblock(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = patience}, NULL);
}

static void *watch(void *unused)
{
    int number;
    if (sigwait(&watched, &number) != 0)
        return unused;
    caught = number;
    temporary_abandon_all();

    /* No more outputs get their names, and those that have them belong in the log. */
    set_deadline(log_is_on_disk() ? DISK_PATIENCE : STREAM_PATIENCE);
    while (unreported_remain())
        usleep(POLL_MICROSECONDS);
    Error err;
    bool logged = log_close(&err);

    set_deadline(STREAM_PATIENCE);
    console_end_status();
    if (!logged)
        console_message("%s", err.message);
    raise_again();
    return unused;
}

bool signals_watch(Error *err)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct sigaction on_entry;
        if (sigaction(endings[i], NULL, &on_entry) == 0 && on_entry.sa_handler != SIG_IGN)
            sigaddset(&watched, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &watched, NULL);

    pthread_t thread;
    if (!thread_start(&thread, watch, NULL))
        return error_from_errno(err, ERR_FATAL, errno, "cannot start a thread");
    pthread_detach(thread);
    return true;
}

void signals_ignore(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

void signals_yield(void)
{
    while (caught)
        pause();
}
