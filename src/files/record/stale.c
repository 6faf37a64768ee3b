#include "files/record/stale.h"

#include <errno.h>
#include <string.h>

#include "files/listing/template_match.h"
#include "files/record/source_name.h"

/* A line from version 1 does not name its input, so its file's name is searched for the name of
 * each input that is spared. With more of them than this, all such lines are spared. */
enum { MAX_SPARED_NAMES = 64 };

typedef struct {
    Record *record;
    StaleFiles *stale;
    Path pattern; /* for what -o could name below the output directory */

    /* The inputs whose older outputs stay. */
    KeyMap spared;
    const char *spared_paths[MAX_SPARED_NAMES];
    size_t spared_count;
} Search;

static bool spare(Search *search, size_t index, Error *err)
{
    FileEntry entry;
    file_list_entry(search->record->list, index, 0, &entry, &(Error){0});
    if (search->spared_count < MAX_SPARED_NAMES)
        search->spared_paths[search->spared_count] = entry.input ? entry.input : "";
    search->spared_count++;
    return source_names_add(&search->spared, source_name_of(&entry), err);
}

/* Another shard's input may have failed too, which matters if its lines are in the index. */
static bool spare_inputs(Search *search, Error *err)
{
    const Record *record = search->record;
    size_t own = file_list_count(record->list);
    size_t count = record->borrowed ? file_list_count_in_all_shards(record->list) : own;
    for (size_t i = 0; i < count; i++)
        if ((i >= own || record->failed[i]) && !spare(search, i, err))
            return false;
    return true;
}

static bool may_be_of_spared_input(const Search *search, const char *output)
{
    const char *pattern = path_name(search->pattern.text);
    bool shows_name = strstr(pattern, "{name}") || strstr(pattern, "{file}");
    if (!shows_name || search->spared_count > MAX_SPARED_NAMES)
        return search->spared_count > 0;
    for (size_t i = 0; i < search->spared_count; i++) {
        const char *name = path_name(search->spared_paths[i]);
        if (memmem(output, strlen(output), name, (size_t)(path_suffix(name) - name)))
            return true;
    }
    return false;
}

static bool is_spared(const Search *search, const Provenance *provenance, const char *output)
{
    return provenance->source ? source_names_hold(&search->spared, provenance->source)
                              : may_be_of_spared_input(search, path_name(output));
}

static bool add_if_there(Search *search, const char *below, FileMark mark, Error *err)
{
    const char *directory = search->record->output_directory;
    Path path;
    path_set(&path, directory, strcmp(directory, ".") == 0 ? 0 : strlen(directory));
    path_join(&path, below, strlen(below));
    struct stat status;
    if (path.too_long)
        return true;
    if (lstat(path.text, &status) != 0) {
        search->record->lists_gone_outputs |= errno == ENOENT;
        return true;
    }
    StaleFile file = {.path = name_pool_add(&search->stale->paths, "", path.text, err),
                      .mark = mark};
    return file.path && buffer_append(&search->stale->files, &file, sizeof file, err);
}

static bool consider_line(void *context, Bytes line, Error *err)
{
    Search *search = context;
    const Path *way = &search->record->way_to_outputs;
    Provenance provenance;
    Path name;
    if (!record_index_take(&search->record->index, line, &provenance, &name) ||
        strncmp(name.text, way->text, way->length) != 0)
        return true;
    const char *below = name.text + way->length;
    return !template_could_name(search->pattern.text, below) ||
           is_spared(search, &provenance, below) ||
           add_if_there(search, below, provenance.output, err);
}

bool stale_find(StaleFiles *stale, Record *record, Error *err)
{
    *stale = (StaleFiles){0};
    Search search = {.record = record, .stale = stale};
    Path whole;
    file_list_output_pattern(record->list, &whole);
    record_join_below(record, whole.text, &search.pattern);
    bool done = whole.too_long || record_index_shrink(&record->index) == 0 ||
                (spare_inputs(&search, err) &&
                 record_file_read(&record->file, record->borrowed, consider_line, &search, err));
    key_map_free(&search.spared);
    record_index_free(&record->index);
    return done;
}

void stale_free(StaleFiles *stale)
{
    buffer_free(&stale->files);
    name_pool_free(&stale->paths);
}
