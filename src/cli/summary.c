#include "cli/summary.h"

#include "cli/console.h"
#include "core/text.h"

enum { MAX_EXTENSIONS_NAMED = 8, LINE_SIZE = 512 };

static void append_count(char line[LINE_SIZE], size_t count, const char *what)
{
    if (count)
        text_append(line, LINE_SIZE, ", %zu %s", count, what);
}

static void append_ignored(char line[LINE_SIZE], const FileList *files)
{
    const IgnoredFiles *ignored;
    int kinds = file_list_ignored(files, &ignored), named = 0;
    size_t others = 0;
    for (int i = 0; i < kinds; i++) {
        if (ignored[i].extension[0] && named < MAX_EXTENSIONS_NAMED)
            text_append(line, LINE_SIZE, "%s %zu .%s", named++ ? "," : "; ignored",
                        ignored[i].count, ignored[i].extension);
        else
            others += ignored[i].count;
    }
    if (others)
        text_append(line, LINE_SIZE, "%s %zu other", named ? "," : "; ignored", others);
    if (file_list_ignored_pictures(files))
        text_append(line, LINE_SIZE, " (see -a)");

    size_t directories = file_list_passed_directories(files);
    if (directories)
        text_append(line, LINE_SIZE, "; passed over %zu %s (see -r)", directories,
                    directories == 1 ? "subdirectory" : "subdirectories");
}

static const char *success_word(const Report *report)
{
    static const char *const words[] = {
        [MODE_WRITE] = "written", [MODE_CHECK] = "up to date", [MODE_DRY_RUN] = "to write"};
    if (report->writes_nothing)
        return report->mode == MODE_DRY_RUN ? "to read" : "read";
    return words[report->mode];
}

static void append_archives(char line[LINE_SIZE], const Report *report, size_t total)
{
    const atomic_size_t *counts = report->archive_counts;
    text_append(line, LINE_SIZE, "; archives: %zu %s", (size_t)counts[FILE_OK],
                success_word(report));
    append_count(line, counts[FILE_SKIPPED], "skipped");
    append_count(line, counts[FILE_DIFFERS], "out of date");
    append_count(line, counts[FILE_FAILED], "failed");
    for (int status = 0; status < FILE_STATUS_COUNT; status++)
        total -= counts[status];
    append_count(line, total, "not reached");
}

void summary_print(const Report *report, const FileList *files, double seconds)
{
    size_t done = report->done, skipped = report->counts[FILE_SKIPPED];
    size_t differing = report->counts[FILE_DIFFERS], failed = report->counts[FILE_FAILED];
    size_t rejected = report->counts[FILE_REJECTED], pruned = report->counts[FILE_PRUNED];

    char line[LINE_SIZE] = "";
    text_append(line, LINE_SIZE, "%zu %s", done - skipped - rejected - differing - failed - pruned,
                report->of_archives && report->mode == MODE_CHECK ? "checked"
                                                                  : success_word(report));
    append_count(line, skipped, "skipped");
    append_count(line, rejected, "rejected");
    append_count(line, pruned, report_pruned_word(report));
    append_count(line, differing, "out of date");
    append_count(line, failed, "failed");
    if (!report->of_archives)
        append_count(line, file_list_output_count(files) + report->stale - done, "not reached");
    text_append(line, LINE_SIZE, " in %.2f s", seconds);
    if (done > 1 && report->mode != MODE_DRY_RUN) {
        double rate = (double)done / seconds;
        text_append(line, LINE_SIZE, " (%.*f files/s)", rate < 10 ? 1 : 0, rate);
    }
    if (report->of_archives)
        append_archives(line, report, file_list_count(files));
    append_ignored(line, files);
    console_message("%s", line);
}

void summary_print_nothing_found(const Report *report, const FileList *files, bool all_formats)
{
    char line[LINE_SIZE] = "";
    text_append(line, LINE_SIZE, "found no %s files",
                report->of_archives
                    ? ARCHIVE_SUFFIX
                    : (all_formats ? format_names("or") : format_walked_names("or")).text);
    append_ignored(line, files);
    console_message("%s", line);
}
