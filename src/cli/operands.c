#include "cli/operands.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/console.h"
#include "cli/escape.h"
#include "cli/usage.h"
#include "core/text.h"
#include "files/path.h"
#include "stages/stage.h"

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

void operands_imply_copy(Options *options)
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

bool operands_check(const Options *options, const Pipeline *pipeline, Error *err)
{
    bool has_inputs = options->operand_count > 1 || option_given(options, OPTION_FILES_FROM);
    bool in_place = option_given(options, OPTION_IN_PLACE);
    const char *stray = stray_pipeline(options);
    if (stray)
        return error_set(err, ERR_USAGE,
                         "%s: no such file; stages go in one argument, as in '%s|%s'", stray,
                         options->operands[0], stray);
    if (!in_place && !option_given(options, OPTION_OUTPUT) && !usage_writes_nothing(options))
        return explain_missing_output(options, err);
    if (pipeline_has_source(pipeline) &&
        (has_inputs || in_place || option_given(options, OPTION_TAR)))
        return error_set(err, ERR_USAGE, "this pipeline makes its own picture, and takes no input");
    if (!pipeline_has_source(pipeline) && !has_inputs)
        return error_set(err, ERR_USAGE,
                         "no input was given; a pipeline that holds | needs quotes around it");
    return true;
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

void operands_explain_pipeline(const Options *options, const Diagnostic *diagnostic)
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
