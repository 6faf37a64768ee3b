/* Each trial is fixed by its seed. One that fails says why in `err`. */
#pragma once

#include "draw.h"
#include "variant.h"

typedef enum { TRIAL_PASSED, TRIAL_SKIPPED, TRIAL_FAILED } Verdict;

/* A ragged group of pictures through one kind of op. */
Verdict try_op(const Variant *variant, OpKind kind, uint64_t seed, Error *err);
/* A picture through a chain of ops, streamed in bands with this many helpers. */
Verdict try_chain(int helpers, uint64_t seed, Error *err);

/* The op's result in plain C, on the whole picture at once. */
bool reference_result(const Op *op, const Image *in, Image *out, Error *err);
bool same_pixels(const Image *want, const Image *got, Error *err);
bool name_op(const Op *op, Error *err); /* prefixes the error, and returns false */
