#include "files/listing/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "core/io.h"
#include "core/text.h"
#include "files/stamp.h"

/* NULL unless the suffix names a format that can be written. */
static const ImageFormat *written_format_of(const char *suffix)
{
    const ImageFormat *format = format_of_suffix(suffix);
    return format && !format->written_as ? format : NULL;
}

static bool take_suffix(Destination *destination, const char *suffix, Error *err)
{
    if (!*suffix)
        return true;
    bool is_archive = is_word(suffix, strlen(suffix), ARCHIVE_SUFFIX);
    if (is_archive)
        return destination->names_archives ||
               error_set(err, ERR_USAGE, "%s: only --tar writes archives, and only from archives",
                         destination->text);
    const ImageFormat *format = destination->names_archives ? NULL : written_format_of(suffix);
    if (!format)
        return error_set(err, ERR_USAGE,
                         "%s: cannot write '%s' files, only %s; if it is a directory, "
                         "end it with /",
                         destination->text, suffix,
                         destination->names_archives ? ARCHIVE_SUFFIX
                                                     : format_written_suffixes().text);
    if (destination->format && destination->format != format)
        return error_set(err, ERR_USAGE, "%s: the extension contradicts -f %s", destination->text,
                         destination->format->words[0]);
    destination->format = format;
    return true;
}

static bool parse_template(Destination *destination, Error *err)
{
    destination->kind = TO_TEMPLATE;
    if (!template_parse(&destination->template, destination->text, err))
        return false;
    template_directory(destination->text, &destination->directory);
    return take_suffix(destination, destination->template.suffix, err);
}

static bool parse_plain(Destination *destination, Error *err)
{
    const char *text = destination->text, *suffix = path_suffix(text);
    struct stat status;
    bool exists = stat(text, &status) == 0;
    bool is_stream = exists && file_is_stream(text, &status);
    if (!is_stream && (!*suffix || (exists && S_ISDIR(status.st_mode)))) {
        destination->kind = TO_DIRECTORY;
        path_set(&destination->directory, text, strlen(text));
        return true;
    }
    destination->kind = TO_FILE;
    path_set(&destination->directory, text, path_directory_length(text));
    if (is_stream && !written_format_of(suffix))
        return true;
    return take_suffix(destination, suffix, err);
}

/* Says once what would otherwise fail every file. */
static bool check_directory(const Path *directory, Error *err)
{
    Path inside = *directory;
    path_join(&inside, ".", 1);
    struct stat status;
    if (stat(inside.text, &status) == 0 || errno == ENOENT || errno == EACCES)
        return true;
    return error_from_errno(err, ERR_USAGE, errno, "%s: cannot hold the outputs", directory->text);
}

bool destination_parse(Destination *destination, const FileListParams *params, Naming naming,
                       Error *err)
{
    *destination = (Destination){.kind = params->in_place ? TO_INPUT : TO_NOWHERE,
                                 .names_archives = params->archives};
    *(params->archives ? &destination->member_format : &destination->format) = naming.format;
    if (params->in_place || naming.format == &format_none)
        return true;
    if (!params->output || !*params->output)
        return error_set(err, ERR_USAGE, "the output's name is empty");
    const char *text = destination->text = bindings_expand(naming.each, params->output, err);
    if (!text)
        return false;
    if (path_is_standard(text)) {
        destination->kind = TO_STANDARD_OUTPUT;
        return true;
    }
    bool parsed =
        strchr(text, '{') ? parse_template(destination, err) : parse_plain(destination, err);
    return parsed && check_directory(&destination->directory, err);
}

static const ImageFormat *format_of_file(const char *path)
{
    uint8_t start[SNIFF_BYTES] = {0};
    int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    if (fd >= 0)
        io_read(fd, start, sizeof start);
    io_close(fd);
    return format_of_content((Bytes){start, sizeof start});
}

static bool needs_input_name(const Destination *destination)
{
    if (destination->kind == TO_TEMPLATE)
        return destination->template.uses_input || !destination->format;
    return destination->kind == TO_DIRECTORY || destination->kind == TO_INPUT;
}

bool destination_admit(const Destination *destination, ListedFile *file, Error *err)
{
    if (!needs_input_name(destination))
        return true;
    if (file->kind == LISTED_STANDARD_INPUT || file->kind == LISTED_SOURCE)
        return error_set(err, ERR_USAGE, "%s has no name, so %s",
                         file->kind == LISTED_SOURCE ? "a generated picture" : "standard input",
                         destination->kind == TO_INPUT ? "--in-place cannot replace it"
                                                       : "-o has to name a file, or be -");
    bool is_regular = file->input_stamp != NO_STAMP;
    bool needs_content = destination->template.uses_extension && !destination->format &&
                         !destination->names_archives && is_regular && !format_list[file->named_as];
    if (needs_content && file->content == FORMAT_COUNT)
        file->content = (uint8_t)format_index(format_of_file(file->path));
    return true;
}

bool destination_renames(const Destination *destination, const ListedFile *file)
{
    if (destination->format || destination->names_archives ||
        (destination->kind != TO_DIRECTORY && destination->kind != TO_TEMPLATE))
        return false;
    const ImageFormat *named = format_list[file->named_as];
    return named && named->written_as;
}

/* The format whose extension the output gets in place of its input's, or NULL. */
static const ImageFormat *new_format(const Destination *destination, const ListedFile *file)
{
    if (destination_renames(destination, file))
        return format_list[file->named_as]->written_as;
    return destination->format;
}

static void append_own_name(const ImageFormat *format, const char *input, Path *output)
{
    const char *name = path_name(input);
    if (!format) {
        path_append_text(output, name);
        return;
    }
    path_append(output, name, (size_t)(path_suffix(name) - name));
    path_append_text(output, format->suffixes[0]);
}

static void name_by_template(const Destination *destination, const ListedFile *file, Path *output)
{
    const ImageFormat *asked = new_format(destination, file);
    const ImageFormat *format = asked ? asked : format_as_written(format_list[file->content]);
    const char *suffix = path_suffix(file->path);
    if (destination->names_archives)
        suffix = ARCHIVE_SUFFIX;
    else if (format || !*suffix)
        suffix = (format ? format : format_list[0])->suffixes[0];
    template_expand(&destination->template, listed_kept_path(file), suffix + 1, output);
    if (!*path_name(output->text))
        append_own_name(asked, file->path, output);
    /* {file} brings along the extension that cannot be written. */
    const char *last = path_suffix(output->text);
    if (destination_renames(destination, file) && strcmp(last, path_suffix(file->path)) == 0) {
        path_truncate(output, (size_t)(last - output->text));
        path_append_text(output, suffix);
    }
    if (path_is_standard(output->text))
        path_set(output, "./-", strlen("./-"));
}

void destination_name(const Destination *destination, const ListedFile *file, Path *output)
{
    path_set(output, "", 0);
    if (destination->kind == TO_STANDARD_OUTPUT || destination->kind == TO_FILE) {
        path_append_text(output, destination->text);
    } else if (destination->kind == TO_NOWHERE ||
               (!*path_name(file->path) && file->kind != LISTED_SOURCE)) {
        return;
    } else if (destination->kind == TO_INPUT) {
        path_append_text(output, file->path);
    } else if (destination->kind == TO_TEMPLATE) {
        name_by_template(destination, file, output);
    } else {
        path_append_text(output, destination->text);
        path_join(output, "", 0);
        template_append_directories(listed_kept_path(file), output);
        append_own_name(new_format(destination, file), file->path, output);
    }
}

const ImageFormat *destination_format(const Destination *destination, const ListedFile *file,
                                      const char *output)
{
    if (destination->names_archives)
        return destination->member_format;
    if (destination->format || destination->kind == TO_INPUT)
        return destination->format;
    return file->kind == LISTED_SOURCE ? format_for_generated()
                                       : written_format_of(path_suffix(output));
}
