/* Reads one option's value, strictly: all of the text must mean something. */
#pragma once

#include "cli/option_table.h"
#include "codec/formats.h"
#include "ops/gpu.h"

typedef struct {
    bool given;
    const char *text; /* as written, or NULL */
    uint64_t number;  /* a number, the choices' values together, or 1; if not given, the fallback */
    int list[MAX_GPUS]; /* the devices, the formats, or a shard's I and N */
    int list_count;
    int exceptions[FORMAT_COUNT]; /* each format's own quality, or 0 */
    Buffer texts;                 /* a pointer to each, if the option adds up */
} OptionValue;

/* The message says what the option takes, without naming it. */
bool option_value_parse(const Option *option, const char *text, OptionValue *value, Error *err);
