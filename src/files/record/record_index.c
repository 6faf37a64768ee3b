#include "files/record/record_index.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

static bool make_room(RecordIndex *index, Error *err)
{
    if (index->places.count < index->capacity)
        return true;
    size_t capacity = max_size(FIRST_CAPACITY, 2 * index->capacity);
    RecordEntry *entries = reallocarray(index->entries, capacity, sizeof *entries);
    if (!entries)
        return error_out_of_memory(err);
    index->entries = entries;
    index->capacity = capacity;
    return true;
}

bool record_index_add(void *context, Bytes line, Error *err)
{
    RecordIndex *index = context;
    index->line_count++;
    Provenance provenance;
    Path output;
    if (!record_line_parse(line, &provenance, &output))
        return true;
    if (!make_room(index, err))
        return false;
    size_t *place = key_map_enter(&index->places, key_of_text(output.text, output.length), err);
    if (!place)
        return false;
    if (*place == KEY_ABSENT)
        *place = index->places.count - 1;
    index->entries[*place] = (RecordEntry){.provenance = provenance};
    return true;
}

RecordEntry *record_index_find(const RecordIndex *index, const Path *output)
{
    size_t place = key_map_find(&index->places, key_of_text(output->text, output->length));
    return place == KEY_ABSENT ? NULL : &index->entries[place];
}

/* It is never KEY_ABSENT. */
static size_t digest_of(const Provenance *provenance)
{
    return (size_t)hash_bytes(provenance, sizeof *provenance, 0) >> 1;
}

size_t record_index_shrink(RecordIndex *index)
{
    size_t untaken = 0;
    for (size_t i = 0; i < index->places.count; i++) {
        const RecordEntry *entry = &index->entries[i];
        index->places.pairs[i].value = entry->is_taken ? KEY_ABSENT : digest_of(&entry->provenance);
        untaken += !entry->is_taken;
    }
    free(index->entries);
    index->entries = NULL;
    return untaken;
}

bool record_index_take(RecordIndex *index, Bytes line, Provenance *provenance, Path *output)
{
    if (!record_line_parse(line, provenance, output))
        return false;
    size_t *digest = key_map_place(&index->places, key_of_text(output->text, output->length));
    if (!digest || *digest != digest_of(provenance))
        return false;
    *digest = KEY_ABSENT;
    return true;
}

void record_index_free(RecordIndex *index)
{
    key_map_free(&index->places);
    free(index->entries);
    *index = (RecordIndex){0};
}
