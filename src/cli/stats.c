#include "cli/stats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/console.h"
#include "codec/jpeg/jpeg_codec.h"

static double mebibytes(size_t bytes)
{
    return (double)bytes / (1 << 20);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

/* getrusage's own figure may be that of the process that started this one. */
static size_t peak_resident_bytes(const struct rusage *usage)
{
    static const char key[] = "VmHWM:";
    size_t kibibytes = (size_t)usage->ru_maxrss;
    FILE *status = fopen("/proc/self/status", "r");
    char line[128];
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoul(line + strlen(key), NULL, 10);
    if (status)
        fclose(status);
    return kibibytes * 1024;
}

/* A row is left out where nothing happened, and so is a cell. */
static void print_step(const char *name, double cpu, double gpu)
{
    if (cpu > 0 && gpu > 0)
        console_detail("  %-16s %12.3f %12.3f", name, cpu * 1e3, gpu * 1e3);
    else if (gpu > 0)
        console_detail("  %-16s %12s %12.3f", name, "", gpu * 1e3);
    else if (cpu > 0)
        console_detail("  %-16s %12.3f", name, cpu * 1e3);
}

static void print_times(const RunStats *stats)
{
    const Timings *cpu = &stats->cpu, *gpu = &stats->gpu.timings;
    console_detail("%-18s %12s%s", "time, all workers", "cpu ms",
                   stats->lanes ? "       gpu ms" : "");
    print_step("start the gpu", stats->gpu_start, 0);
    print_step("read", stats->read, 0);
    print_step("probe", stats->probe, 0);
    print_step("plan", stats->plan, 0);
    print_step("analyse", stats->analyse, 0);
    print_step("upload", cpu->upload, gpu->upload);
    print_step("decode", cpu->decode, gpu->decode);
    for (OpKind kind = 0; kind < OP_KIND_COUNT; kind++)
        print_step(op_name(kind), cpu->ops[kind], gpu->ops[kind]);
    print_step("encode", cpu->encode, gpu->encode);
    print_step("download", cpu->download, gpu->download);
    print_step("wait for the gpu", stats->gpu_wait, 0);
    print_step("write", stats->write, 0);
}

static void print_buffers(const char *kind, MemoryStats stats)
{
    console_detail("  %-16s %12" PRIu64 " %12" PRIu64 " %12.1f", kind, stats.allocations,
                   stats.reuses, mebibytes(stats.peak_bytes));
}

void stats_print(const RunStats *stats, const WallTimes *wall)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    console_detail("wall time: %.3f s (list %.3f, work %.3f)", wall->total, wall->list, wall->work);
    console_detail("processor time: %.3f s user, %.3f s system", seconds_of(usage.ru_utime),
                   seconds_of(usage.ru_stime));
    console_detail("workers: %d, gpu lanes: %d, gpu batches: %" PRIu64, stats->workers,
                   stats->lanes, stats->gpu.batches);
    console_detail("decodes: %zu, encodes: %zu", stats->decodes, stats->encodes);
    console_detail("left to libjpeg-turbo: %zu", jpeg_declined_count());
    print_times(stats);

    console_detail("%-18s %12s %12s %12s", "buffers", "allocated", "reused", "peak MiB");
    print_buffers("host", buffer_stats());
    print_buffers("pinned", stats->gpu.pinned);
    print_buffers("device", stats->gpu.device);
    console_detail("pinned and device allocations after warm-up: %" PRIu64,
                   stats->gpu.late_allocations);
    console_detail("memory budget: %.1f MiB, of which used: %.1f MiB",
                   mebibytes(stats->memory_budget), mebibytes(stats->peak_budgeted));
    console_detail("peak resident memory: %.1f MiB", mebibytes(peak_resident_bytes(&usage)));
}
