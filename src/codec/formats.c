#include "codec/formats.h"

#include <string.h>

#include "core/text.h"

const ImageFormat *const format_list[FORMAT_COUNT + 1] = {
#define FORMAT(format) &(format),
#include "codec/list.inc"
#undef FORMAT
};

int format_index(const ImageFormat *format)
{
    int index = 0;
    while (index < FORMAT_COUNT && format_list[index] != format)
        index++;
    return index;
}

const ImageFormat *format_of_content(Bytes start)
{
    const ImageFormat *const *format = format_list;
    while (*format && !(*format)->sniff(start))
        format++;
    return *format;
}

const ImageFormat *format_of_suffix(const char *suffix)
{
    const ImageFormat *const *format = format_list;
    while (*format && find_word(suffix, strlen(suffix), (*format)->suffixes) < 0)
        format++;
    return *format;
}

const ImageFormat *format_of_word(const char *word, size_t length)
{
    const ImageFormat *const *format = format_list;
    while (*format && find_word(word, length, (*format)->words) < 0)
        format++;
    return *format;
}

const ImageFormat *format_as_written(const ImageFormat *format)
{
    return format && format->written_as ? format->written_as : format;
}

bool format_load(const ImageFormat *format, Error *err)
{
    if (!format->library || library_load(format->library, err))
        return true;
    return err->kind != ERR_MEMORY &&
           error_prefix(err, "the library for %s is missing", format->name);
}

uint64_t format_library_version(const ImageFormat *format)
{
    Error missing; /* the file fails when its turn comes */
    bool has_one = format && format->library_version && format_load(format, &missing);
    return has_one ? format->library_version() : 0;
}

const ImageFormat *format_for_generated(void)
{
    return &format_png;
}

/* `word_of` gives each format's entry in the list, or NULL to leave it out. */
static FormatNames listed(const char *(*word_of)(const ImageFormat *), const char *conjunction)
{
    const char *words[FORMAT_COUNT];
    int count = 0;
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (word_of(format_list[i]))
            words[count++] = word_of(format_list[i]);

    FormatNames names = {""};
    for (int i = 0; i < count; i++) {
        if (i > 0)
            text_append(names.text, sizeof names.text, i + 1 < count ? ", " : " %s ", conjunction);
        text_append(names.text, sizeof names.text, "%s", words[i]);
    }
    return names;
}

static const char *name_of(const ImageFormat *format)
{
    return format->decoder ? format->name : NULL;
}

static const char *walked_name_of(const ImageFormat *format)
{
    return format->is_always_walked ? format->name : NULL;
}

static const char *first_word_of(const ImageFormat *format)
{
    return format->words[0];
}

static const char *written_suffix_of(const ImageFormat *format)
{
    return format->written_as ? NULL : format->suffixes[0];
}

FormatNames format_names(const char *conjunction)
{
    return listed(name_of, conjunction);
}

FormatNames format_walked_names(const char *conjunction)
{
    return listed(walked_name_of, conjunction);
}

FormatNames format_words(void)
{
    return listed(first_word_of, "or");
}

FormatNames format_written_suffixes(void)
{
    return listed(written_suffix_of, "and");
}
