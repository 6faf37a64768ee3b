/* Files that were cut short, or whose download left zeros in place of their end. */
#pragma once

#include "codec/options.h"
#include "core/error.h"

#define ENDS_EARLY "the file ends within its picture data"
#define ENDS_IN_ZEROS "the picture data ends in zeros, as an unfinished download does"

static inline size_t count_final_zeros(Bytes bytes)
{
    size_t count = 0;
    while (count < bytes.size && bytes.data[bytes.size - 1 - count] == 0)
        count++;
    return count;
}

/* Fails the file for this cause, or only warns if --allow-truncated is given. */
static inline bool tolerate_truncation(const ReadOptions *options, const char *format_name,
                                       const char *cause, Warnings *warnings, Error *err)
{
    if (!options->allow_truncated)
        return error_set(err, ERR_INPUT, "truncated %s: %s", format_name, cause);
    warnings_add(warnings, "truncated %s: %s", format_name, cause);
    return true;
}

/* The same for an error that has been set, which says that picture data is missing or undecodable.
 */
static inline bool damage_is_allowed(const ReadOptions *options, Warnings *warnings,
                                     const Error *err)
{
    bool is_allowed = options->allow_truncated && err->kind == ERR_INPUT;
    if (is_allowed)
        warnings_add(warnings, "%s", err->message);
    return is_allowed;
}
