#include "files/listing/template_match.h"

#include <string.h>

#include "files/listing/template.h"

enum { MAX_STEPS = 20000 };

/* The value that a field has been given, and through `earlier` those of the fields before it. */
typedef struct Value {
    TemplatePart field;
    const char *text;
    size_t length;
    const struct Value *earlier;
} Value;

static bool agrees(const Value *value)
{
    for (const Value *other = value->earlier; other; other = other->earlier)
        if (other->field.length == value->field.length &&
            memcmp(other->field.text, value->field.text, value->field.length) == 0)
            return other->length == value->length &&
                   memcmp(other->text, value->text, value->length) == 0;
    return true;
}

static size_t longest_value(PartKind kind, const char *path)
{
    if (kind == PART_DIR)
        return strlen(path);
    return strcspn(path, kind == PART_EXT ? "./" : "/");
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each part of the template */
static bool matches(const char *template, const char *path, const Value *earlier, int *steps)
{
    if (!*template)
        return !*path;
    TemplatePart part = template_next_part(&template);
    if (part.kind == PART_TEXT)
        return strncmp(path, part.text, part.length) == 0 &&
               matches(template, path + part.length, earlier, steps);

    /* At the top, {dir} is a dot, which goes with its slash. */
    const Value dot = {part, ".", 1, earlier};
    if (part.kind == PART_DIR && *template == '/' && ++*steps < MAX_STEPS && agrees(&dot) &&
        matches(template + 1, path, &dot, steps))
        return true;
    for (size_t length = longest_value(part.kind, path); length > 0 && ++*steps < MAX_STEPS;
         length--) {
        const Value value = {part, path, length, earlier};
        if (agrees(&value) && matches(template, path + length, &value, steps))
            return true;
    }
    return false;
}

bool template_could_name(const char *template, const char *path)
{
    const char *at = path;
    for (size_t length; (length = path_next_component(&at)) > 0; at += length)
        if (component_is_parent(at, length))
            return false;
    int steps = 0;
    return path[0] != '/' && matches(template, path, NULL, &steps);
}
