#include "cli/usage.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"
#include "core/text.h"
#include "files/path.h"
#include "sched/sched.h"

static bool reads_standard_input(const Options *options)
{
    for (int i = 1; i < options->operand_count; i++)
        if (path_is_standard(options->operands[i]))
            return true;
    return false;
}

/* Whether the option names standard output, be it as "-" or as /dev/stdout. Any amount of data may
 * share a device such as /dev/null. */
static bool takes_standard_output(const Options *options, OptionId id)
{
    struct stat named, output;
    if (option_is_stream(options, id))
        return true;
    return option_given(options, id) && stat(option_text(options, id), &named) == 0 &&
           !S_ISCHR(named.st_mode) && fstat(STDOUT_FILENO, &output) == 0 &&
           named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

static bool check_standard_output(const Options *options, Error *err)
{
    static const OptionId need_files[] = {OPTION_CHECK, OPTION_INCREMENTAL};
    if (takes_standard_output(options, OPTION_LOG) && takes_standard_output(options, OPTION_OUTPUT))
        return error_set(err, ERR_USAGE,
                         "the picture and the log cannot both go to standard output");
    if (!option_is_stream(options, OPTION_OUTPUT))
        return true;
    for (size_t i = 0; i < COUNT(need_files); i++)
        if (option_given(options, need_files[i]))
            return error_set(err, ERR_USAGE, "--%s needs outputs that are files, not -o -",
                             option_table[need_files[i]].name);
    if (!option_given(options, OPTION_DRY_RUN) && isatty(STDOUT_FILENO))
        return error_set(err, ERR_USAGE,
                         "standard output is a terminal, which is no place for a picture; "
                         "redirect it, or name a file with -o");
    return true;
}

static bool check_standard_input(const Options *options, Error *err)
{
    if (!reads_standard_input(options))
        return true;
    if (option_is_stream(options, OPTION_FILES_FROM))
        return error_set(err, ERR_USAGE,
                         "the list and a picture cannot both come from standard input");
    if (isatty(STDIN_FILENO))
        return error_set(err, ERR_USAGE,
                         "standard input is a terminal, so no picture can come from it; "
                         "redirect it, or name a file");
    return true;
}

bool usage_writes_nothing(const Options *options)
{
    for (int i = 0; i < option_format_count(options); i++)
        if (option_format(options, i) == &format_none)
            return true;
    return false;
}

static bool check_formats(const Options *options, Error *err)
{
    static const OptionId need_outputs[] = {OPTION_CHECK, OPTION_INCREMENTAL};
    if (option_format_count(options) > 1 && option_given(options, OPTION_TAR))
        return error_set(err, ERR_USAGE, "--tar takes one format");
    if (!usage_writes_nothing(options))
        return true;
    if (option_format_count(options) > 1)
        return error_set(err, ERR_USAGE, "--format takes 'none' by itself");
    for (size_t i = 0; i < COUNT(need_outputs); i++)
        if (option_given(options, need_outputs[i]))
            return error_set(err, ERR_USAGE, "--%s needs outputs, and -f none writes none",
                             option_table[need_outputs[i]].name);
    return true;
}

bool usage_check_options(const Options *options, Error *err)
{
    for (size_t i = 0; i < option_conflict_count; i++) {
        Conflict pair = option_conflicts[i];
        if (option_given(options, pair.first) && option_given(options, pair.second))
            return error_set(err, ERR_USAGE, "--%s cannot be used with --%s",
                             option_table[pair.first].name, option_table[pair.second].name);
    }
    if (option_given(options, OPTION_NULL) && !option_given(options, OPTION_FILES_FROM))
        return error_set(err, ERR_USAGE, "--null needs a list; for standard input, add -T -");
    if (option_given(options, OPTION_PRUNE) && !option_given(options, OPTION_INCREMENTAL))
        return error_set(err, ERR_USAGE,
                         "--prune needs --incremental, whose record says what was written");
    if (option_given(options, OPTION_DEVICE) &&
        option_number(options, OPTION_BACKEND) == BACKEND_CPU)
        return error_set(err, ERR_USAGE, "--device cannot be used with --backend cpu");
    if (options->operand_count == 0)
        return error_set(err, ERR_USAGE, "no pipeline was given");
    return check_formats(options, err) && check_standard_output(options, err) &&
           check_standard_input(options, err);
}

/* As far as names tell; NULL if only the content can. */
static const ImageFormat *format_of_output(const FileList *files, size_t output, FileEntry *entry)
{
    size_t variants = file_list_output_count(files) / file_list_count(files);
    file_list_entry(files, output / variants, (int)(output % variants), entry, &(Error){0});
    return entry->format ? entry->format : format_of_suffix(path_suffix(entry->input));
}

static bool may_be_lossless(const FileList *files, size_t output)
{
    FileEntry entry;
    const ImageFormat *format = format_of_output(files, output, &entry);
    return !format || (format->takes & TAKES_LOSSLESS);
}

bool usage_check_labels(const Options *options, const FileList *files, Error *err)
{
    if (!option_given(options, OPTION_LABELS))
        return true;
    /* In place, a lossless WebP stays so. */
    bool asks_lossless =
        option_given(options, OPTION_LOSSLESS) || option_given(options, OPTION_IN_PLACE);
    for (size_t i = 0; i < file_list_output_count(files); i++) {
        FileEntry entry;
        const ImageFormat *format = format_as_written(format_of_output(files, i, &entry));
        if (format && (format->takes & TAKES_QUALITY) &&
            !(asks_lossless && (format->takes & TAKES_LOSSLESS)))
            return error_set(err, ERR_USAGE, "%s: a lossy %s would change labels; see -f png",
                             entry.output, format->name);
    }
    return true;
}

bool usage_check_lossless(const Options *options, const FileList *files, Error *err)
{
    size_t count = file_list_output_count(files);
    /* Where outputs follow their inputs, another shard may have the WebP files. */
    bool sees_all = !option_given(options, OPTION_SHARD) || option_given(options, OPTION_FORMAT);
    if (!option_given(options, OPTION_LOSSLESS) || count == 0 || !sees_all)
        return true;
    for (size_t i = 0; i < count; i++)
        if (may_be_lossless(files, i))
            return true;
    return error_set(err, ERR_USAGE, "--lossless is for WebP, and no output is one; see -f webp");
}

void usage_warn_of_idle_options(const Options *options, const ImageFormat *only)
{
    if ((option_number(options, OPTION_MEASURE) & MEASURE_PHASH) &&
        !option_given(options, OPTION_LOG))
        console_message("warning: --measure phash has no effect without --log");
    const ImageFormat *first = only ? only : option_format(options, 0);
    if (!first)
        return;
    unsigned takes = first->takes;
    char names[sizeof(FormatNames)] = "";
    text_append(names, sizeof names, "%s", first->name);
    for (int i = 1; i < option_format_count(options); i++) {
        takes |= option_format(options, i)->takes;
        text_append(names, sizeof names, " or %s", option_format(options, i)->name);
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (!option_given(options, id) || !(option->needs & ~takes))
            continue;
        bool means_quality = id == OPTION_COMPRESSION && (takes & TAKES_QUALITY);
        console_message("warning: --%s has no effect on %s outputs%s", option->name, names,
                        means_quality ? "; see --quality" : "");
    }
}
