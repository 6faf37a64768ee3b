/* The command line, parsed. */
#pragma once

#include "cli/option_value.h"

typedef struct {
    OptionValue values[OPTION_COUNT];
    char **operands; /* the pipeline, then the inputs */
    int operand_count;
} Options;

/* Checks each option by itself. The operands are gathered within `argv`. */
bool options_parse(Options *options, int argc, char **argv, Error *err);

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

/* Whether the option's value is "-". */
bool option_is_stream(const Options *options, OptionId id);
