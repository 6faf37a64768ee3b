/* The command line, parsed. */
#pragma once

#include "cli/option_value.h"

typedef struct {
    OptionValue values[OPTION_COUNT];
    char **operands; /* the pipeline, then the inputs */
    int operand_count;
} Options;

/* Checks each option by itself. The operands are gathered within `argv`, which has a free place
 * before them. The options have to be freed even on failure. */
bool options_parse(Options *options, int argc, char **argv, Error *err);
void options_free(Options *options);

static inline bool option_given(const Options *options, OptionId id)
{
    return options->values[id].given;
}

static inline const char *option_text(const Options *options, OptionId id)
{
    return options->values[id].text;
}

static inline uint64_t option_number(const Options *options, OptionId id)
{
    return options->values[id].number;
}

typedef struct {
    const char *const *at;
    int count;
} TextList;

/* Every value of an option that adds up. */
TextList option_texts(const Options *options, OptionId id);

/* Without -f, there is one format, and it is NULL. */
int option_format_count(const Options *options);
const ImageFormat *option_format(const Options *options, int index);

/* Whether the option's value is "-". */
bool option_is_stream(const Options *options, OptionId id);
