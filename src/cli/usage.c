#include "cli/usage.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/escape.h"
#include "core/text.h"
#include "files/path.h"
#include "sched/sched.h"
#include "stages/stage.h"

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

static bool writes_nothing(const Options *options)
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
    if (!writes_nothing(options))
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

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Whether the text is @FILE, or a stage's name and then the end, a colon or a bar. */
static bool looks_like_pipeline(const char *text)
{
    char name[STAGE_TEXT_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)trimmed_length(text, strcspn(text, ":|")), text);
    return text[0] == '@' ? exists(text + 1) : stage_find(name, &(Error){0}) != NULL;
}

/* An input that is no file and looks like a pipeline, or NULL. */
static const char *stray_pipeline(const Options *options)
{
    for (int i = 1; i < options->operand_count; i++) {
        const char *operand = options->operands[i];
        if (looks_like_pipeline(operand) && !exists(operand))
            return operand;
    }
    return NULL;
}

static bool is_input(const char *operand)
{
    return !looks_like_pipeline(operand) && (exists(operand) || path_is_standard(operand));
}

/* Someone who forgets the @ does not want unfiltered copies. */
static bool holds_pipeline(const char *path)
{
    struct stat status;
    if (format_of_suffix(path_suffix(path)) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    Path argument;
    path_set(&argument, "@", 1);
    path_append_text(&argument, path);
    Pipeline *pipeline = pipeline_parse(argument.text, &(PipelineParams){.max_pixels = UINT32_MAX},
                                        &(Diagnostic){0});
    bool is_pipeline = pipeline != NULL;
    pipeline_free(pipeline);
    return is_pipeline;
}

void usage_imply_copy(Options *options)
{
    static char copy[] = "copy";
    if (options->operand_count == 0 || option_given(options, OPTION_IN_PLACE) ||
        !is_input(options->operands[0]) || stray_pipeline(options) ||
        holds_pipeline(options->operands[0]))
        return;
    *--options->operands = copy;
    options->operand_count++;
}

static bool explain_missing_output(const Options *options, Error *err)
{
    const char *last = options->operands[options->operand_count - 1];
    if (options->operand_count > 2 && !exists(last))
        return error_set(err, ERR_USAGE, "no output was given; did you mean -o %s?", last);
    return error_set(err, ERR_USAGE, "no output was given; add -o PATH, or --in-place");
}

bool usage_check_files(const Options *options, const Pipeline *pipeline, Error *err)
{
    bool has_inputs = options->operand_count > 1 || option_given(options, OPTION_FILES_FROM);
    bool in_place = option_given(options, OPTION_IN_PLACE);
    const char *stray = stray_pipeline(options);
    if (stray)
        return error_set(err, ERR_USAGE,
                         "%s: no such file; stages go in one argument, as in '%s|%s'", stray,
                         options->operands[0], stray);
    if (!in_place && !option_given(options, OPTION_OUTPUT) && !writes_nothing(options))
        return explain_missing_output(options, err);
    if (pipeline_has_source(pipeline) &&
        (has_inputs || in_place || option_given(options, OPTION_TAR)))
        return error_set(err, ERR_USAGE, "this pipeline makes its own picture, and takes no input");
    if (!pipeline_has_source(pipeline) && !has_inputs)
        return error_set(err, ERR_USAGE,
                         "no input was given; a pipeline that holds | needs quotes around it");
    return true;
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

static void show_caret(const Diagnostic *diagnostic)
{
    const char *line = diagnostic->line;
    size_t at = min_size(diagnostic->at, strlen(line));
    char tail[sizeof diagnostic->line] = "";
    int width = clamp_int(escaped_columns(line + at, diagnostic->span), 1, sizeof tail);
    memset(tail, '~', (size_t)width - 1);
    console_detail("  %s", line);
    console_detail("  %*s^%s", escaped_columns(line, at), "", tail);
}

static void hint_at_each(const Diagnostic *diagnostic)
{
    const char *open = strchr(diagnostic->line, '{'), *close = open ? strchr(open, '}') : NULL;
    if (close)
        console_detail("%.*s needs values, as in --each %.*s=400,800", (int)(close + 1 - open),
                       open, (int)(close - open - 1), open + 1);
}

void usage_explain_pipeline(const Options *options, const Diagnostic *diagnostic)
{
    const char *first = options->operands[0];
    const char *stray = stray_pipeline(options);
    bool lacks_directory =
        option_given(options, OPTION_INCREMENTAL) && !option_text(options, OPTION_INCREMENTAL);
    if (stray && lacks_directory && !looks_like_pipeline(first) && !*path_suffix(first)) {
        console_message("'%s' is no pipeline; put the pipeline first, or if this is the record's "
                        "directory, write --incremental=%s",
                        first, first);
    } else if (is_input(first) && stray) {
        console_message("the pipeline comes before the inputs: put '%s' before '%s'", stray, first);
    } else if (is_input(first)) {
        console_message("no pipeline was given before the input '%s'; to convert only, use 'copy', "
                        "and to read a pipeline from a file, @FILE",
                        first);
    } else if (options->operand_count == 1 && !strpbrk(first, ":|@") &&
               format_of_suffix(path_suffix(first))) {
        console_message("%s: no such file", first);
    } else {
        console_message("%s", diagnostic->error.message);
        if (diagnostic->line[0])
            show_caret(diagnostic);
        hint_at_each(diagnostic);
        if (diagnostic->usage[0])
            console_detail("usage: %s", diagnostic->usage);
    }
}
