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
#include "files/output/output.h"

enum {
    /* For workers whose output has just appeared to log it. */
    SETTLE_MICROSECONDS = 50000,
    /* After this, a log or a terminal that nobody reads is waited for no longer. */
    GRACE_MICROSECONDS = 500000,
};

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

static void set_deadline(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_deadline}, NULL);
    unblock(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
}

static void *watch(void *unused)
{
    int number;
    if (sigwait(&watched, &number) != 0)
        return unused;
    caught = number;
    output_abandon_all();

    set_deadline();
    usleep(SETTLE_MICROSECONDS);
    Error err;
    bool logged = log_close(&err);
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
