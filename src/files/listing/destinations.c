#include "files/listing/destinations.h"

#include <stdlib.h>
#include <string.h>

static Naming naming_of(const FileListParams *params, size_t variant)
{
    return params->namings ? params->namings[variant] : (Naming){0};
}

static bool refuse_twins(const FileListParams *params, size_t first, size_t second, Error *err)
{
    const Bindings *a = naming_of(params, first).each, *b = naming_of(params, second).each;
    if (path_is_standard(params->output))
        return error_set(err, ERR_USAGE,
                         "standard output takes one picture, but --each and -f ask for %d",
                         params->variant_count);
    for (int i = 0; i < a->count; i++)
        if (strcmp(a->at[i].value, b->at[i].value) != 0)
            return error_set(err, ERR_USAGE,
                             "-o %s gives %s=%s and %s=%s one name; set them apart with {%s}",
                             params->output, a->at[i].name, a->at[i].value, b->at[i].name,
                             b->at[i].value, a->at[i].name);
    return error_set(err, ERR_USAGE, "-o %s gives -f %s and -f %s one name; end it with .{ext}",
                     params->output, naming_of(params, first).format->words[0],
                     naming_of(params, second).format->words[0]);
}

/* It tries a made-up input, so that the answer does not wait for a real one. */
static bool check_names_differ(const Destinations *destinations, const FileListParams *params,
                               Error *err)
{
    const ListedFile sample = {.path = "sample", .named_as = FORMAT_COUNT, .content = FORMAT_COUNT};
    KeyMap names = {0};
    bool differ = true;
    for (size_t i = 0; differ && i < destinations->count; i++) {
        Path name;
        destination_name(&destinations->at[i], &sample, &name);
        if (name.too_long)
            continue;
        size_t *holder = key_map_enter(&names, key_of_text(name.text, name.length), err);
        differ = holder && (*holder == KEY_ABSENT || refuse_twins(params, *holder, i, err));
        if (differ)
            *holder = i;
    }
    key_map_free(&names);
    return differ;
}

bool destinations_parse(Destinations *destinations, const FileListParams *params, Error *err)
{
    size_t count = params->namings ? (size_t)params->variant_count : 1;
    destinations->at = allocate_zeroed(count * sizeof(Destination), err);
    if (!destinations->at)
        return false;
    destinations->count = count;
    for (size_t i = 0; i < count; i++)
        if (!destination_parse(&destinations->at[i], params, naming_of(params, i), err))
            return false;

    destinations->directory = destinations->at[0].directory;
    if (params->output && strchr(params->output, '{'))
        template_directory(params->output, &destinations->directory);
    return count == 1 || destinations->at[0].kind == TO_NOWHERE ||
           check_names_differ(destinations, params, err);
}

void destinations_free(Destinations *destinations)
{
    for (size_t i = 0; i < destinations->count; i++)
        free(destinations->at[i].text);
    free(destinations->at);
}

const char *destinations_directory(const Destinations *destinations)
{
    DestinationKind kind = destinations->at[0].kind;
    if (kind == TO_STANDARD_OUTPUT || kind == TO_INPUT || kind == TO_NOWHERE)
        return NULL;
    return path_or_dot(&destinations->directory);
}
