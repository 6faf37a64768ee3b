#include "cli/report.h"

#include <string.h>

#include "cli/console.h"
#include "cli/escape.h"
#include "cli/log.h"
#include "core/hash.h"
#include "core/text.h"
#include "files/output/unreported.h"
#include "files/path.h"

enum { LINE_SIZE = 512 };

static const char *file_name_of(const FileReport *file)
{
    if (file->input)
        return path_is_standard(file->input) ? "standard input" : file->input;
    return file->output && *file->output ? file->output : "the pipeline";
}

/* It lasts until this thread's next call. */
static const char *name_of(const FileReport *file)
{
    static _Thread_local char both[2 * PATH_MAX];
    if (!file->member)
        return file_name_of(file);
    snprintf(both, sizeof both, "%s: %s", file_name_of(file), file->member);
    return both;
}

static const char *processor(bool on_gpu)
{
    return on_gpu ? "GPU" : "CPU";
}

static void tell_route(const char *name, const Route *route)
{
    char line[LINE_SIZE] = "";
    text_append(line, LINE_SIZE, "decode on the %s, filter on the %s, encode on the %s",
                processor(route->decodes_on_gpu), processor(route->filters_on_gpu),
                processor(route_encodes_on_gpu(route)));
    if (route->reason)
        text_append(line, LINE_SIZE, ", since %s", route->reason);
    console_message("%s: %s", name, line);
}

static void list_name(const char *file, const char *member)
{
    put_escaped(*file ? file : "nothing", stdout);
    if (member && *file) {
        fputc(':', stdout);
        put_escaped(member, stdout);
    }
}

static bool list_plan(const FileReport *file, Error *err)
{
    flockfile(stdout);
    if (file->input) {
        list_name(file->input, file->member);
        fputc(' ', stdout);
    }
    if (file->status != FILE_PRUNED)
        fputs("-> ", stdout);
    list_name(file->output, file->output_member);
    fputs(": ", stdout);
    if (file->status == FILE_OK && file->plan)
        plan_describe(file->plan, stdout);
    else if (file->status == FILE_PRUNED)
        fputs("to be pruned", stdout);
    else
        fputs(file->status == FILE_REJECTED ? "rejected" : "skipped", stdout);
    fputc('\n', stdout);
    bool ok = console_check_output(err);
    funlockfile(stdout);
    return ok;
}

const char *report_pruned_word(const Report *report)
{
    return report->mode == MODE_WRITE ? "pruned" : "to prune";
}

static void tell_success(const Report *report, const FileReport *file)
{
    if (file->status == FILE_SKIPPED)
        console_message("%s: skipped", name_of(file));
    else if (file->status == FILE_PRUNED)
        console_message("%s: %s", file->output, report_pruned_word(report));
    else if (report->writes_nothing && report->mode == MODE_WRITE)
        console_message("%s: read", name_of(file));
    else if (file->is_archive && report->mode == MODE_WRITE)
        console_message("%s: wrote %s", name_of(file), file->output);
    else if (report->mode == MODE_CHECK)
        console_message("%s: %s is up to date", name_of(file), file->output);
    else if (report->mode == MODE_DRY_RUN)
        tell_route(name_of(file), file->route);
    else
        console_message("%s: wrote %s, %dx%d, %zu bytes, on the %s", name_of(file),
                        file->member ? file->output_member : file->output, file->plan->result.width,
                        file->plan->result.height, file->size.bytes,
                        processor(file->route->filters_on_gpu));
}

/* What is wrong with an input comes with each of its outputs, and is told once. One thread reports
 * them all, one after another. */
static bool is_news(const FileReport *file, const char *message)
{
    static _Thread_local struct {
        const char *input;
        uint64_t hashes[2 * MAX_WARNINGS];
        size_t count;
    } told;
    if (told.input != file->input || !file->input || file->member)
        told.count = 0;
    told.input = file->input;
    uint64_t hash = hash_bytes(message, strlen(message), 0);
    for (size_t i = 0; i < told.count; i++)
        if (told.hashes[i] == hash)
            return false;
    if (told.count < COUNT(told.hashes))
        told.hashes[told.count++] = hash;
    return true;
}

/* A dry run's routes are those of an archive's pictures, and --check's verdict is the archive's. */
static bool is_told_elsewhere(const Report *report, const FileReport *file)
{
    if (file->is_archive)
        return report->mode == MODE_DRY_RUN && file->status == FILE_OK;
    return file->member && report->mode == MODE_CHECK;
}

static void tell(const Report *report, const FileReport *file)
{
    for (int i = 0; !report->quiet && file->warnings && i < file->warnings->count; i++)
        if (is_news(file, file->warnings->messages[i]))
            console_message("%s: warning: %s", name_of(file), file->warnings->messages[i]);
    if (file->status == FILE_FAILED) {
        if (is_news(file, file->error))
            console_message("%s: %s", name_of(file), file->error);
    } else if (file->status == FILE_DIFFERS) {
        console_message("%s: %s", file->output, file->error);
    } else if (file->status == FILE_REJECTED && (report->verbose || report->names_rejects)) {
        console_message("%s: rejected by %s", name_of(file), file->error);
    } else if (report->verbose && !is_told_elsewhere(report, file)) {
        tell_success(report, file);
    }
}

/* Every worker calls this for every file, so an ordinary one costs a single atomic add. */
static void count(Report *report, const FileReport *file)
{
    if (file->is_archive) {
        report->archive_counts[file->status]++;
        report->counts[file->status] += file->pictures_lost;
        return;
    }
    if (file->status != FILE_OK)
        atomic_fetch_add_explicit(&report->counts[file->status], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&report->done, 1, memory_order_relaxed);
    const Measures *measures = report_measures(file);
    if (measures && (measures->asked & MEASURE_SUMS))
        totals_add(&report->totals, measures);
}

static bool file_done(void *context, const FileReport *file, Error *err)
{
    Report *report = context;
    count(report, file);
    /* An archive that went well has its pictures' lines. */
    bool has_line = !file->is_archive || file->status != FILE_OK;

    /* The log comes first: a signal waits for its line, and a terminal may be stopped. */
    bool logged = !report->logs || !has_line || log_add(file, err);
    unreported_clear();
    tell(report, file);
    if (!logged)
        return false;
    return !report->lists_plans || !has_line || file->status == FILE_FAILED || list_plan(file, err);
}

bool report_stale_output(Report *report, const FileReport *file, Error *err)
{
    report->stale++;
    return file_done(report, file, err);
}

static void notice(void *context, bool is_warning, const char *message)
{
    const Report *report = context;
    if (is_warning ? !report->quiet : report->verbose)
        console_message("%s%s", is_warning ? "warning: " : "", message);
}

static void expect(void *context, size_t pictures)
{
    Report *report = context;
    atomic_store_explicit(&report->expected, pictures, memory_order_relaxed);
}

Reporter report_reporter(Report *report)
{
    return (Reporter){.file_done = file_done,
                      .notice = notice,
                      .wants_sizes = report->logs,
                      .expect = expect,
                      .context = report};
}

Status report_status(const Report *report)
{
    if (report->counts[FILE_FAILED] || report->archive_counts[FILE_FAILED])
        return STATUS_FAILED;
    bool differs = report->counts[FILE_DIFFERS] || report->archive_counts[FILE_DIFFERS];
    return differs ? STATUS_DIFFERS : STATUS_OK;
}
