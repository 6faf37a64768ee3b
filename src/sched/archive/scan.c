#include "sched/archive/scan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "files/tar/rewrite.h"
#include "sched/archive/names.h"

/* A member that is copied is held at once if it is small and its sample is not yet large. Others
 * are read as they are written. */
enum { SMALL_MEMBER_BYTES = 64 << 10, SMALL_SAMPLE_BYTES = 1 << 20 };
/* Names are forgotten after this many, so that memory does not grow with the archive. */
enum { MAX_ORIGINS = 1 << 16 };

bool scan_start(Scan *scan, Error *err)
{
    return tar_check_end(&scan->reader, err) && tar_next(&scan->reader, &scan->ahead, err);
}

void scan_free(Scan *scan)
{
    tar_reader_free(&scan->reader);
    buffer_free(&scan->link);
    key_map_free(&scan->origins);
}

static bool holds_a_file(const TarMember *found)
{
    return found->type == TAR_FILE || found->type == TAR_SPARSE_FILE;
}

static bool is_link(const TarMember *found)
{
    return found->type == TAR_HARD_LINK || found->type == TAR_SYMBOLIC_LINK;
}

/* An absolute symbolic link leads out of the archive, to a file that keeps its name. */
static bool links_to_member(const TarMember *found)
{
    return found->type == TAR_HARD_LINK || (is_link(found) && found->link[0] != '/');
}

/* Directories and the like stand alone. */
static bool may_be_in_sample(const TarMember *found)
{
    return holds_a_file(found) || is_link(found);
}

static bool take_new_name(const Scan *scan, Stretch *stretch, Member *member, Error *err)
{
    member->new_name = stretch->names.size;
    return name_append_new(scan->ahead.name, scan->format, &stretch->names, err);
}

static bool take_picture(const Scan *scan, Stretch *stretch, Member *member, Error *err)
{
    const TarMember *found = &scan->ahead;
    member->is_picture = true;
    member->is_sparse = found->type == TAR_SPARSE_FILE;
    member->at = found->at;
    member->size = found->size;
    stretch->pictures++;
    return take_new_name(scan, stretch, member, err) &&
           (member->is_sparse ||
            tar_rewrite(found->headers, stretch_name(stretch, member->new_name), NULL,
                        &stretch->heads, err));
}

/* A second name for a picture has to follow that picture's new name. */
static bool take_link_to_picture(Scan *scan, Stretch *stretch, Member *member, Error *err)
{
    const TarMember *found = &scan->ahead;
    Buffer *heads = &stretch->heads;
    scan->link.size = 0;
    if ((name_is_picture(found->name, scan->fields) &&
         !take_new_name(scan, stretch, member, err)) ||
        !name_append_new(found->link, scan->format, &scan->link, err) ||
        !tar_rewrite(found->headers, stretch_name(stretch, member->new_name),
                     (const char *)scan->link.data, heads, err))
        return false;
    tar_header_seal((TarHeader *)(heads->data + heads->size - TAR_BLOCK), 0);
    return true;
}

static bool take_content(Scan *scan, Stretch *stretch, Member *member, bool may_hold, Error *err)
{
    const TarMember *found = &scan->ahead;
    if (holds_a_file(found) && name_is_picture(found->name, scan->fields))
        return take_picture(scan, stretch, member, err);
    scan->has_links |= links_to_member(found);
    scan->has_symbolic_pictures |=
        found->type == TAR_SYMBOLIC_LINK && name_is_picture(found->name, scan->fields);
    if (links_to_member(found) && name_is_picture(found->link, scan->fields))
        return take_link_to_picture(scan, stretch, member, err);
    if (may_hold && found->headers.size + found->size <= SMALL_MEMBER_BYTES)
        return tar_copy(&scan->reader, found, &stretch->heads, err);
    member->at = found->at - found->headers.size;
    member->size = found->headers.size + tar_padded(found->size);
    return true;
}

/* Unless tar is told to sort, a.png and a.jpg may lie far apart. The later one then has the clash.
 */
static bool note_new_name(Scan *scan, Member *member, Error *err)
{
    const char *name = scan->ahead.name;
    const char *new_name = stretch_name(member->stretch, member->new_name);
    if (!name_is_picture(new_name, NULL))
        return true;
    if (scan->origins.count == MAX_ORIGINS)
        key_map_free(&scan->origins);
    size_t *origin = key_map_enter(&scan->origins, key_of_text(new_name, strlen(new_name)), err);
    if (!origin)
        return false;
    size_t own = hash_bytes(name, strlen(name), 0);
    if (*origin == KEY_ABSENT)
        *origin = own;
    member->has_clash = *origin != own;
    return true;
}

static bool take_member(Scan *scan, Stretch *stretch, bool may_hold, Error *err)
{
    const char *name = scan->ahead.name;
    Member member = {.stretch = stretch,
                     .sample = stretch->samples.size / sizeof(Sample),
                     .name = stretch->names.size,
                     .new_name = stretch->names.size,
                     .head.at = stretch->heads.size};
    if (!buffer_append(&stretch->names, name, strlen(name) + 1, err) ||
        !take_content(scan, stretch, &member, may_hold, err) || !note_new_name(scan, &member, err))
        return false;
    member.head.size = stretch->heads.size - member.head.at;
    return buffer_append(&stretch->members, &member, sizeof member, err) &&
           tar_next(&scan->reader, &scan->ahead, err);
}

static bool is_renamed(const Member *member)
{
    const Stretch *stretch = member->stretch;
    return strcasecmp(stretch_name(stretch, member->name),
                      stretch_name(stretch, member->new_name)) != 0;
}

static const char *new_field(const Member *member)
{
    return name_field(stretch_name(member->stretch, member->new_name));
}

static int by_new_field(const void *a, const void *b)
{
    return strcasecmp(new_field(*(const Member *const *)a), new_field(*(const Member *const *)b));
}

/* Marks the pictures whose field is another member's, now that one of the two has a new name. */
static bool mark_clashes(Stretch *stretch, const Sample *sample, Error *err)
{
    size_t count = sample->end - sample->first;
    bool has_renamed = false;
    for (size_t i = sample->first; i < sample->end; i++)
        has_renamed |= is_renamed(stretch_member(stretch, i));
    if (!has_renamed || count < 2)
        return true;
    Member **sorted = allocate_zeroed(count * sizeof(Member *), err);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = stretch_member(stretch, sample->first + i);
    qsort(sorted, count, sizeof(Member *), by_new_field);
    for (size_t i = 1; i < count; i++)
        if (by_new_field(&sorted[i - 1], &sorted[i]) == 0 &&
            (is_renamed(sorted[i - 1]) || is_renamed(sorted[i])))
            sorted[i - 1]->has_clash = sorted[i]->has_clash = true;
    free(sorted);
    return true;
}

static bool keeps_a_clash(const Stretch *stretch, const Sample *sample)
{
    bool has_clash = false;
    for (size_t i = sample->first; i < sample->end; i++) {
        const Member *member = stretch_member(stretch, i);
        if (member->has_clash && member->is_picture)
            return false;
        has_clash |= member->has_clash;
    }
    return has_clash;
}

static size_t held_bytes(const Stretch *stretch)
{
    return stretch->members.size + stretch->names.size + stretch->heads.size;
}

static bool take_sample(Scan *scan, Stretch *stretch, Error *err)
{
    Sample sample = {.first = stretch_member_count(stretch)};
    size_t first_name = stretch->names.size, pictures_before = stretch->pictures;
    size_t held_before = held_bytes(stretch);
    bool may_go_on = may_be_in_sample(&scan->ahead);
    do {
        size_t held = held_bytes(stretch) - held_before;
        if (sample.end == sample.first + MAX_SAMPLE_MEMBERS || held > MAX_SAMPLE_BYTES)
            return error_set(err, ERR_INPUT,
                             "a sample is over the limit of %d members or %dM of headers; names "
                             "that agree up to their first dot are one sample, as from %s on",
                             MAX_SAMPLE_MEMBERS, MAX_SAMPLE_BYTES >> 20,
                             stretch_name(stretch, first_name));
        if (!take_member(scan, stretch, held < SMALL_SAMPLE_BYTES, err))
            return false;
        sample.end = stretch_member_count(stretch);
    } while (may_go_on && !scan->reader.has_ended && may_be_in_sample(&scan->ahead) &&
             names_share_key(stretch_name(stretch, first_name), scan->ahead.name));
    sample.pending = stretch->pictures - pictures_before;
    if (!mark_clashes(stretch, &sample, err))
        return false;
    scan->has_twins |= keeps_a_clash(stretch, &sample);
    return buffer_append(&stretch->samples, &sample, sizeof sample, err);
}

bool scan_stretch(Scan *scan, StretchLimits limits, Stretch *stretch, Error *err)
{
    for (uint64_t start = scan->ahead.at; !scan->reader.has_ended;) {
        if (!take_sample(scan, stretch, err))
            return false;
        if (stretch->pictures >= limits.pictures ||
            scan->ahead.at - start >= limits.archive_bytes ||
            held_bytes(stretch) >= limits.held_bytes)
            break;
    }
    stretch->unclaimed = stretch->pending = stretch->pictures;
    return true;
}
