/* -f none: an encoder that takes every row and writes nothing. */
#include "codec/formats.h"

static bool sniff(Bytes start)
{
    (void)start;
    return false;
}

static void release(void *state)
{
    (void)state;
}

static size_t memory(const Target *target)
{
    (void)target;
    return 0;
}

static bool start(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    (void)state, (void)target, (void)metadata, (void)err;
    return true;
}

static bool take_rows(void *state, const Image *rows, Error *err)
{
    (void)state, (void)rows, (void)err;
    return true;
}

static bool finish(void *state, Bytes *file, Error *err)
{
    (void)state, (void)err;
    *file = (Bytes){0};
    return true;
}

static const FormatEncoder encoder = {
    .state = {1, release},
    .memory = memory,
    .start = start,
    .rows = take_rows,
    .finish = finish,
};

const ImageFormat format_none = {
    .name = "none",
    .words = {"none"},
    .holds_alpha = true,
    .most_stored_bytes = 4,
    .holds_pages = true,
    .sniff = sniff,
    .encoder = &encoder,
};
