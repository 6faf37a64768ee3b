#include "sched/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Stands for "max", "-1" and whatever cannot be read. */
#define UNLIMITED SIZE_MAX

enum { MAX_CPUS = 8192 };

typedef struct {
    char text[8192];
} SmallFile;

/* A missing file reads as empty. */
static const char *read_small(SmallFile *file, const char *directory, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    int fd = length < (int)sizeof path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = 0;
    if (fd >= 0) {
        size = read(fd, file->text, sizeof file->text - 1);
        close(fd);
    }
    file->text[size > 0 ? size : 0] = '\0';
    return file->text;
}

static size_t parse_number(const char *text, size_t fallback)
{
    text += strspn(text, " \t");
    if (*text < '0' || *text > '9')
        return fallback;
    unsigned long long number = strtoull(text, NULL, 10);
    return number < SIZE_MAX ? (size_t)number : SIZE_MAX;
}

static size_t read_number(const char *directory, const char *name, size_t fallback)
{
    SmallFile file;
    return parse_number(read_small(&file, directory, name), fallback);
}

/* The number on the line that starts with `key`. */
static size_t find_number(const char *text, const char *key, size_t fallback)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
        if (at == text || at[-1] == '\n')
            return parse_number(at + strlen(key), fallback);
    return fallback;
}

static size_t quota_cores(size_t quota, size_t period)
{
    if (quota == UNLIMITED || period == 0)
        return UNLIMITED;
    return quota / period + (quota % period != 0);
}

static size_t cores_v1(const char *group)
{
    size_t quota = read_number(group, "cpu.cfs_quota_us", UNLIMITED);
    return quota_cores(quota, read_number(group, "cpu.cfs_period_us", 0));
}

static size_t cores_v2(const char *group)
{
    SmallFile file;
    const char *text = read_small(&file, group, "cpu.max");
    return quota_cores(parse_number(text, UNLIMITED), parse_number(text + strcspn(text, " "), 0));
}

static size_t left_of(size_t limit, size_t usage, size_t reclaimable)
{
    if (limit == UNLIMITED)
        return UNLIMITED;
    return limit - min_size(usage - min_size(reclaimable, usage), limit);
}

/* The kernel gives up cached pages, directory entries and inodes on demand, so they count as free.
 * Version 1 does not tell the last two from the rest of the kernel's memory, which is little. */
static size_t memory_v1(const char *group)
{
    SmallFile file;
    const char *lines = read_small(&file, group, "memory.stat");
    size_t pages = size_add(find_number(lines, "total_active_file ", 0),
                            find_number(lines, "total_inactive_file ", 0));
    return left_of(read_number(group, "memory.limit_in_bytes", UNLIMITED),
                   read_number(group, "memory.usage_in_bytes", 0),
                   size_add(pages, read_number(group, "memory.kmem.usage_in_bytes", 0)));
}

static size_t memory_v2(const char *group, const char *limit_name)
{
    size_t limit = read_number(group, limit_name, UNLIMITED);
    if (limit == UNLIMITED)
        return UNLIMITED;
    SmallFile file;
    const char *lines = read_small(&file, group, "memory.stat");
    size_t pages =
        size_add(find_number(lines, "active_file ", 0), find_number(lines, "inactive_file ", 0));
    return left_of(limit, read_number(group, "memory.current", 0),
                   size_add(pages, find_number(lines, "slab_reclaimable ", 0)));
}

static size_t below_max(const char *group)
{
    return memory_v2(group, "memory.max");
}

/* Above this limit nothing is killed, but the group is throttled until it has shrunk. */
static size_t below_high(const char *group)
{
    return memory_v2(group, "memory.high");
}

/* A version that has no such limit has NULL. */
typedef size_t (*GroupLimit)(const char *group);

/* The least limit from the group at `path` up to the top. A container that sees its own group as
 * the top lacks the directories below it, which does no harm. */
static size_t least_along(const char *root, const char *hierarchy, const char *path,
                          GroupLimit limit_of)
{
    char group[PATH_MAX];
    int length = snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, hierarchy, path);
    if (length >= (int)sizeof group)
        return UNLIMITED;
    char *below_top = group + length - strlen(path);
    size_t least = UNLIMITED;
    for (char *end = group + length; end; end = strrchr(below_top, '/')) {
        *end = '\0';
        least = min_size(least, limit_of(group));
    }
    return least;
}

static bool list_holds(char *list, const char *word)
{
    for (const char *item = strsep(&list, ","); item; item = strsep(&list, ","))
        if (strcmp(item, word) == 0)
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH, and version 2 names no controller. */
static size_t cgroup_limit(const char *root, const char *controller, GroupLimit v1, GroupLimit v2)
{
    SmallFile file;
    read_small(&file, root, "proc/self/cgroup");
    size_t least = UNLIMITED;
    for (char *lines = file.text; lines;) {
        char *path = strsep(&lines, "\n");
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (!path)
            continue;
        if (*controllers == '\0' && v2)
            least = min_size(least, least_along(root, "", path, v2));
        else if (v1 && list_holds(controllers, controller))
            least = min_size(least, least_along(root, controller, path, v1));
    }
    return least;
}

static int affinity_cores(void)
{
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof sets, sets) == 0)
        return CPU_COUNT_S(sizeof sets, sets);
    return max_int((int)sysconf(_SC_NPROCESSORS_ONLN), 1);
}

int machine_cores(const char *root)
{
    size_t quota = cgroup_limit(root, "cpu", cores_v1, cores_v2);
    return max_int((int)min_size((size_t)affinity_cores(), quota), 1);
}

static size_t resource_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= SIZE_MAX)
        return UNLIMITED;
    return (size_t)limit.rlim_cur;
}

static MemoryLeft lesser(MemoryLeft known, size_t bytes, const char *name)
{
    return bytes < known.bytes ? (MemoryLeft){bytes, name} : known;
}

MemoryLeft machine_address_space(const char *root)
{
    size_t space = resource_limit(RLIMIT_AS), data = resource_limit(RLIMIT_DATA);
    if (space == UNLIMITED && data == UNLIMITED)
        return (MemoryLeft){UNLIMITED, NULL};
    SmallFile file;
    const char *lines = read_small(&file, root, "proc/self/status");
    MemoryLeft left = {left_of(space, size_mul(find_number(lines, "VmSize:", 0), 1024), 0),
                       "ulimit -v"};
    return lesser(left, left_of(data, size_mul(find_number(lines, "VmData:", 0), 1024), 0),
                  "ulimit -d");
}

MemoryLeft machine_memory(const char *root)
{
    SmallFile file;
    size_t kibibytes = find_number(read_small(&file, root, "proc/meminfo"), "MemAvailable:", 0);
    MemoryLeft left = {kibibytes ? size_mul(kibibytes, 1024)
                                 : size_mul((size_t)sysconf(_SC_PHYS_PAGES), (size_t)getpagesize()),
                       "the machine's free memory"};
    left = lesser(left, cgroup_limit(root, "memory", memory_v1, NULL),
                  "the cgroup's memory.limit_in_bytes");
    left = lesser(left, cgroup_limit(root, "memory", NULL, below_max), "the cgroup's memory.max");
    left = lesser(left, cgroup_limit(root, "memory", NULL, below_high), "the cgroup's memory.high");
    MemoryLeft space = machine_address_space(root);
    return lesser(left, space.bytes, space.name);
}

int machine_free_descriptors(int enough)
{
    int limit = (int)min_size(resource_limit(RLIMIT_NOFILE), INT_MAX);
    int count = 0;
    for (int fd = 0; fd < limit && count < enough; fd++)
        count += fcntl(fd, F_GETFD) < 0;
    return count;
}
