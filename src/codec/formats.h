/* The table of formats. -f, the walk, the help, the manual and the completions all read it. */
#pragma once

#include "codec/format.h"

BEGIN_C_API

#define FORMAT(format) extern const ImageFormat format;
#include "codec/list.inc"
#undef FORMAT

enum {
#define FORMAT(format) INDEX_OF_##format,
#include "codec/list.inc"
#undef FORMAT
    FORMAT_COUNT
};

/* NULL follows the last. */
extern const ImageFormat *const format_list[FORMAT_COUNT + 1];

/* A format's place in the list, for storing it in little room. NULL's is FORMAT_COUNT. */
int format_index(const ImageFormat *format);

/* These three give NULL where no format matches. */
const ImageFormat *format_of_content(Bytes start);
const ImageFormat *format_of_suffix(const char *suffix);            /* such as ".JPG" */
const ImageFormat *format_of_word(const char *word, size_t length); /* as -f takes it */

/* The format itself, or the one that stands in for it if it is read only. NULL gives NULL. */
const ImageFormat *format_as_written(const ImageFormat *format);
/* Loads the format's library, or names the package that is missing. */
bool format_load(const ImageFormat *format, Error *err);
/* Changes with the libraries that the format's pixels and bytes depend on. It is 0 where they
 * depend on none, and for NULL. */
uint64_t format_library_version(const ImageFormat *format);

/* For a picture that came from no file, unless another is asked for. */
const ImageFormat *format_for_generated(void);

typedef struct {
    char text[128];
} FormatNames;

/* As in "JPEG or PNG", for the conjunction "or". */
FormatNames format_names(const char *conjunction);
/* Likewise, but only those that a walk takes without -a. */
FormatNames format_walked_names(const char *conjunction);
/* What -f takes, as in "jpg or png". */
FormatNames format_words(void);
/* As in ".jpg and .png". */
FormatNames format_written_suffixes(void);

END_C_API
