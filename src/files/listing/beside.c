/* Only a true input's outputs count. With a.jpg, a-400.jpg and a-400-400.jpg, the second is the
 * first one's output, so the third is an input. That is settled in rounds: a file that no open one
 * names is an input, and those that it names are outputs. Files that name each other in a circle
 * stay in the listing, and the check for overwrites refuses them. */
#include "files/listing/beside.h"

#include <stdlib.h>
#include <string.h>

#include "files/listing/name_index.h"

typedef enum { ROLE_OPEN, ROLE_INPUT, ROLE_OUTPUT } Role;

typedef struct {
    uint32_t first; /* the file's index, or that of an earlier mention of the same file */
    uint8_t role;   /* a Role; like the next, it counts only at the first mention */
    bool is_named;  /* as an output, by a file whose role is open */
    bool is_done;   /* its own outputs have been given their role */
} Node;

typedef struct {
    Listing *listing;
    const Destinations *destinations;
    NameIndex names;
    Node *nodes;
    bool *were_listed;
    size_t output_count;
} Sorting;

static void path_of_input(const void *listing, size_t index, Path *path)
{
    const char *text = ((const Listing *)listing)->files[index].path;
    path_set(path, text, strlen(text));
}

static bool index_inputs(Sorting *sorting, Error *err)
{
    const Listing *listing = sorting->listing;
    if (!key_map_reserve(sorting->names.numbers, listing->count, err))
        return false;
    for (size_t i = 0; i < listing->count; i++) {
        const ListedFile *file = &listing->files[i];
        size_t holder = KEY_ABSENT;
        bool may_be_output =
            file->kind == LISTED_BY_WALK || (file->kind == LISTED_BY_NAME && !file->is_in_list);
        if (may_be_output && !name_index_look_up_path(&sorting->names, file->path, i, &holder, err))
            return false;
        sorting->nodes[i].first = (uint32_t)(holder == KEY_ABSENT ? i : holder);
    }
    return true;
}

static Node *node_of(const Sorting *sorting, size_t index)
{
    return &sorting->nodes[sorting->nodes[index].first];
}

/* Gives the other listed file that the output would be, or NULL. */
static bool find_target(const Sorting *sorting, size_t index, size_t variant, Node **target,
                        Error *err)
{
    Path output;
    destination_name(&sorting->destinations->at[variant], &sorting->listing->files[index], &output);
    size_t holder = KEY_ABSENT;
    if (!output.too_long &&
        !name_index_look_up_path(&sorting->names, output.text, KEY_ABSENT, &holder, err))
        return false;
    bool is_other = holder != KEY_ABSENT && holder != sorting->nodes[index].first;
    *target = is_other ? &sorting->nodes[holder] : NULL;
    return true;
}

static bool mark_named(Sorting *sorting, bool *any, Error *err)
{
    size_t count = sorting->listing->count;
    for (size_t i = 0; i < count; i++)
        sorting->nodes[i].is_named = false;
    *any = false;
    for (size_t i = 0; i < count; i++) {
        bool is_open = node_of(sorting, i)->role == ROLE_OPEN;
        for (size_t variant = 0; is_open && variant < sorting->destinations->count; variant++) {
            Node *target;
            if (!find_target(sorting, i, variant, &target, err))
                return false;
            if (target)
                *any = target->is_named = true;
        }
    }
    return true;
}

static bool take_as_input(Sorting *sorting, size_t index, Error *err)
{
    size_t variants = sorting->destinations->count;
    node_of(sorting, index)->role = ROLE_INPUT;
    sorting->nodes[index].is_done = true;
    for (size_t variant = 0; variant < variants; variant++) {
        Node *target;
        if (!find_target(sorting, index, variant, &target, err))
            return false;
        if (!target)
            continue;
        sorting->output_count += target->role != ROLE_OUTPUT;
        target->role = ROLE_OUTPUT;
        sorting->were_listed[index * variants + variant] = true;
    }
    return true;
}

static bool settle_roles(Sorting *sorting, Error *err)
{
    for (;;) {
        bool any_named;
        if (!mark_named(sorting, &any_named, err))
            return false;
        if (!any_named)
            return true;
        size_t before = sorting->output_count;
        for (size_t i = 0; i < sorting->listing->count; i++) {
            const Node *node = node_of(sorting, i);
            bool is_input = node->role != ROLE_OUTPUT && !node->is_named;
            if (is_input && !sorting->nodes[i].is_done && !take_as_input(sorting, i, err))
                return false;
        }
        if (sorting->output_count == before)
            return true;
    }
}

static void remove_outputs(Sorting *sorting)
{
    Listing *listing = sorting->listing;
    size_t kept = 0, variants = sorting->destinations->count;
    for (size_t i = 0; i < listing->count; i++) {
        if (node_of(sorting, i)->role == ROLE_OUTPUT)
            continue;
        memmove(sorting->were_listed + kept * variants, sorting->were_listed + i * variants,
                variants * sizeof(bool));
        listing->files[kept++] = listing->files[i];
    }
    listing_shorten(listing, kept);
}

bool set_outputs_aside(Listing *listing, const Destinations *destinations, bool **were_listed,
                       Error *err)
{
    if (listing->count < 2)
        return true;
    KeyMap numbers = {0};
    Sorting sorting = {
        .listing = listing,
        .destinations = destinations,
        .names = {&listing->tree, &numbers, path_of_input, listing},
        .nodes = allocate_zeroed(listing->count * sizeof(Node), err),
        .were_listed = allocate_zeroed(listing->count * destinations->count * sizeof(bool), err),
    };
    bool done = sorting.nodes && sorting.were_listed && index_inputs(&sorting, err) &&
                settle_roles(&sorting, err);
    if (done && sorting.output_count > 0) {
        remove_outputs(&sorting);
        *were_listed = sorting.were_listed;
    } else {
        free(sorting.were_listed);
    }
    key_map_free(&numbers);
    free(sorting.nodes);
    return done;
}
