/* A library for LD_PRELOAD that makes the C library fail, for the program and its libraries alike:
 *   FAULT_ALLOCATION=N   the Nth allocation fails
 *   FAULT_PERSISTS=1     and so does every later one
 *   FAULT_THREADS=N      only N threads can be created
 *   FAULT_COUNT=FILE     FILE gets a byte for each allocation */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static long failing_allocation, thread_limit = -1;
static bool persists;
static int count_fd = -1;
static atomic_long allocations, threads;
static bool armed; /* not before main: libraries start then, and the program has no say */
static _Thread_local bool spared;

static long setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static void arm(void)
{
    failing_allocation = setting("FAULT_ALLOCATION", 0);
    persists = setting("FAULT_PERSISTS", 0) != 0;
    thread_limit = setting("FAULT_THREADS", -1);
    const char *count_path = getenv("FAULT_COUNT");
    if (count_path)
        count_fd = open(count_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    armed = true;
}

static bool allocation_fails(void)
{
    if (!armed || spared)
        return false;
    if (count_fd >= 0 && write(count_fd, ".", 1) != 1)
        abort();
    long number = ++allocations;
    if (!failing_allocation || number < failing_allocation)
        return false;
    if (number > failing_allocation && !persists)
        return false;
    errno = ENOMEM;
    return true;
}

/* An old dlsym calls calloc, and copes with getting NULL from it. */
static void *find_next(void *_Atomic *cache, const char *name)
{
    static _Thread_local bool finding;
    if (!*cache && !finding) {
        finding = true;
        *cache = dlsym(RTLD_NEXT, name);
        finding = false;
    }
    return *cache;
}

typedef int Main(int argc, char **argv, char **environment);
typedef int Starter(Main *program, int argc, char **argv, void *init, void *fini, void *loader_fini,
                    void *stack_end);

static Main *program_main;

static int armed_main(int argc, char **argv, char **environment)
{
    arm();
    return program_main(argc, argv, environment);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's way into main
Starter __libc_start_main;

int __libc_start_main(Main *program, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    static void *_Atomic cache;
    Starter *next = find_next(&cache, "__libc_start_main");
    program_main = program;
    return next(armed_main, argc, argv, init, fini, loader_fini, stack_end);
}

void *malloc(size_t size)
{
    static void *_Atomic cache;
    void *(*next)(size_t) = find_next(&cache, "malloc");
    return !next || allocation_fails() ? NULL : next(size);
}

void *calloc(size_t nmemb, size_t size)
{
    static void *_Atomic cache;
    void *(*next)(size_t, size_t) = find_next(&cache, "calloc");
    return !next || allocation_fails() ? NULL : next(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    static void *_Atomic cache;
    void *(*next)(void *, size_t) = find_next(&cache, "realloc");
    return !next || allocation_fails() ? NULL : next(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    static void *_Atomic cache;
    void *(*next)(size_t, size_t) = find_next(&cache, "aligned_alloc");
    return !next || allocation_fails() ? NULL : next(alignment, size);
}

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
    static void *_Atomic cache;
    int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
        find_next(&cache, "pthread_create");
    if (!next || (thread_limit >= 0 && ++threads > thread_limit))
        return EAGAIN;
    return next(newthread, attr, start_routine, arg);
}

/* A sanitizer calls this as each thread starts, and gives up if it fails. */
int pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
    static void *_Atomic cache;
    int (*next)(pthread_t, pthread_attr_t *) = find_next(&cache, "pthread_getattr_np");
    spared = true;
    int status = next ? next(th, attr) : ENOSYS;
    spared = false;
    return status;
}
