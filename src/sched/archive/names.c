#include "sched/archive/names.h"

#include "core/bytes.h"
#include "core/text.h"
#include "files/path.h"

/* macOS puts a file's attributes before it, in a member with this in front of the file's name. That
 * is no picture, and must not split the file's sample. */
static const char ATTRIBUTES_MARK[] = "._";

static bool holds_attributes(const char *name)
{
    return strncmp(path_name(name), ATTRIBUTES_MARK, strlen(ATTRIBUTES_MARK)) == 0;
}

/* The key's last part. */
static Bytes stem_of(const char *name)
{
    const char *stem = path_name(name) + (holds_attributes(name) ? strlen(ATTRIBUTES_MARK) : 0);
    return (Bytes){(const uint8_t *)stem, strcspn(stem, ".")};
}

bool names_share_key(const char *a, const char *b)
{
    size_t length = path_directory_length(a);
    return length == path_directory_length(b) && memcmp(a, b, length) == 0 &&
           bytes_equal(stem_of(a), stem_of(b));
}

const char *name_field(const char *name)
{
    const char *dot = strchr(path_name(name), '.');
    return dot ? dot + 1 : "";
}

static bool is_listed(const char *field, const char *list)
{
    do {
        size_t length = strcspn(list, ",");
        if (is_word(list, length, field))
            return true;
        list += length;
    } while (*list++);
    return false;
}

bool name_is_picture(const char *name, const char *fields)
{
    if (holds_attributes(name))
        return false;
    return fields ? is_listed(name_field(name), fields)
                  : format_of_suffix(path_suffix(name)) != NULL;
}

const ImageFormat *name_format(const char *name, const ImageFormat *asked)
{
    return asked ? asked : format_as_written(format_of_suffix(path_suffix(name)));
}

bool name_append_new(const char *name, const ImageFormat *asked, Buffer *to, Error *err)
{
    const char *suffix = path_suffix(name), *new_suffix = suffix;
    const ImageFormat *format = name_format(name, asked);
    if (format && format != &format_none && (asked || format != format_of_suffix(suffix)))
        new_suffix = format->suffixes[0];
    return buffer_append(to, name, (size_t)(suffix - name), err) &&
           buffer_append(to, new_suffix, strlen(new_suffix) + 1, err);
}
