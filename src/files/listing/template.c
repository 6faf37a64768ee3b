#include "files/listing/template.h"

#include <string.h>

static const char *const fields[] = {
    [PART_DIR] = "{dir}", [PART_NAME] = "{name}", [PART_EXT] = "{ext}", [PART_FILE] = "{file}"};

TemplatePart template_next_part(const char **at)
{
    TemplatePart part = {.kind = PART_TEXT, .text = *at, .length = strcspn(*at, "{}")};
    if (part.length) {
        *at += part.length;
        return part;
    }
    bool doubled = part.text[1] == part.text[0];
    if (doubled || part.text[0] == '}') {
        part.length = 1;
        *at += doubled ? 2 : 1;
        return part;
    }
    part.length = strcspn(part.text, "}");
    part.length += part.text[part.length] == '}';
    *at += part.length;
    part.kind = PART_OTHER_FIELD;
    for (size_t i = 0; i < COUNT(fields); i++)
        if (strncmp(part.text, fields[i], strlen(fields[i])) == 0)
            part.kind = (PartKind)i;
    return part;
}

bool template_parse(Template *template, const char *text, Error *err)
{
    *template = (Template){.text = text};
    const char *tail = NULL; /* what follows the last field */
    for (const char *at = text; *at;) {
        TemplatePart part = template_next_part(&at);
        if (part.kind == PART_OTHER_FIELD)
            return error_set(err, ERR_USAGE,
                             "-o: unknown field '%.*s'; there are {dir}, {name}, {ext} and {file}, "
                             "--each declares others, and {{ gives a brace",
                             (int)min_size(part.length, NAME_MAX), part.text);
        if (part.kind != PART_TEXT)
            tail = at;
        template->uses_extension |= part.kind == PART_EXT;
        template->uses_input |= part.kind != PART_EXT &&part.kind != PART_TEXT;
    }
    template->uses_input |= !*path_name(text);
    template->suffix = path_suffix(text);
    if (tail && template->suffix < tail)
        template->suffix = "";
    return true;
}

void template_directory(const char *text, Path *directory)
{
    path_set(directory, "", 0);
    for (const char *at = text; *at;) {
        TemplatePart part = template_next_part(&at);
        if (part.kind != PART_TEXT)
            break;
        path_append(directory, part.text, part.length);
    }
    path_truncate(directory, path_directory_length(directory->text));
}

bool template_has_field(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT(fields); i++)
        if (strlen(fields[i]) == length + strlen("{}") && memcmp(fields[i] + 1, name, length) == 0)
            return true;
    return false;
}

void template_append_directories(const char *input, Path *output)
{
    for (size_t length; (length = path_next_component(&input)) > 0 && input[length];
         input += length)
        path_append(output, input, length + 1);
}

/* Returns whether a slash that follows the field has been dealt with. */
static bool expand_directory(const char *input, bool before_slash, Path *output)
{
    size_t start = output->length;
    template_append_directories(input, output);
    if (output->length > start) {
        path_truncate(output, output->length - 1);
        return false;
    }
    /* "out/./a.jpg" would be right too, but is no name to show anyone. */
    if (before_slash && start && output->text[start - 1] == '/')
        return true;
    path_append_text(output, ".");
    return false;
}

void template_expand(const Template *template, const char *input, const char *extension,
                     Path *output)
{
    const char *file = path_name(input);
    path_set(output, "", 0);
    for (const char *at = template->text; *at;) {
        TemplatePart part = template_next_part(&at);
        switch (part.kind) {
        case PART_DIR:
            at += expand_directory(input, *at == '/', output);
            break;
        case PART_NAME:
            path_append(output, file, (size_t)(path_suffix(file) - file));
            break;
        case PART_EXT:
            path_append_text(output, extension);
            break;
        case PART_FILE:
            path_append_text(output, file);
            break;
        default:
            path_append(output, part.text, part.length);
        }
    }
}
