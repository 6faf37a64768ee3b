/* Output names with {dir}, {name}, {ext} and {file} in them. "{{" and "}}" stand for braces. */
#pragma once

#include "core/error.h"
#include "files/path.h"

typedef struct {
    const char *text;
    bool uses_extension, uses_input; /* {ext}, and any of the others */
    const char *suffix; /* the extension that is written out at the end, with its dot; or "" */
} Template;

typedef enum { PART_DIR, PART_NAME, PART_EXT, PART_FILE, PART_TEXT, PART_OTHER_FIELD } PartKind;

typedef struct {
    PartKind kind;
    const char *text;
    size_t length;
} TemplatePart;

/* Reads the part at `*at`, which is not the end, and moves past it. */
TemplatePart template_next_part(const char **at);

/* Borrows `text`. A mistake is ERR_USAGE. */
bool template_parse(Template *template, const char *text, Error *err);

/* What stands before the first field, up to its last slash. The field may be of any name. */
void template_directory(const char *text, Path *directory);
/* `name` has no braces. */
bool template_has_field(const char *name);

/* `input` is the part of the input's path that is kept, and `extension` has no dot. */
void template_expand(const Template *template, const char *input, const char *extension,
                     Path *output);

/* Appends the directories that `input` names, each with one slash after it. */
void template_append_directories(const char *input, Path *output);
