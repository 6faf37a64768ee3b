#include <string.h>

#include "apply.h"
#include "trials.h"

enum { GUARD_BYTES = 128, GUARD_VALUE = 0xA5 };

bool reference_result(const Op *op, const Image *in, Image *out, Error *err)
{
    *out = take_image(op->out);
    return apply_plain(op, in, out, err);
}

bool same_pixels(const Image *want, const Image *got, Error *err)
{
    const int channels = want->shape.channels;
    for (int y = 0; y < want->shape.height; y++) {
        const uint8_t *wanted = image_row(want, y);
        const uint8_t *row = image_row(got, y);
        for (int i = 0; i < shape_row_bytes(want->shape); i++)
            if (row[i] != wanted[i])
                return error_set(err, ERR_FATAL, "pixel (%d, %d) has %d in channel %d, not %d",
                                 i / channels, y, row[i], i % channels, wanted[i]);
    }
    return true;
}

bool name_op(const Op *op, Error *err)
{
    return error_prefix(err, "%s of %dx%dx%d to %dx%dx%d", op_name(op->kind), op->in.width,
                        op->in.height, op->in.channels, op->out.width, op->out.height,
                        op->out.channels);
}

static size_t guarded_size(const Image *image)
{
    return GUARD_BYTES + image->stride * (size_t)image->shape.height + GUARD_BYTES;
}

static Image draw_guarded(Rng *rng, Shape shape)
{
    const int gap = draw_one_in(rng, 3) ? 0 : draw_int(rng, 1, 70);
    const size_t offset = (size_t)draw_int(rng, 0, 7);
    Image image = {.stride = (size_t)shape_row_bytes(shape) + (size_t)gap, .shape = shape};
    uint8_t *memory = (uint8_t *)take(offset + guarded_size(&image)) + offset;
    memset(memory, GUARD_VALUE, guarded_size(&image));
    image.pixels = memory + GUARD_BYTES;
    return image;
}

/* Wipes the pixels, after which every byte must be a guard. */
static bool guards_hold(const Image *image, Error *err)
{
    for (int y = 0; y < image->shape.height; y++)
        memset(image_row(image, y), GUARD_VALUE, (size_t)shape_row_bytes(image->shape));
    const uint8_t *memory = image->pixels - GUARD_BYTES;
    for (size_t i = 0; i < guarded_size(image); i++)
        if (memory[i] != GUARD_VALUE)
            return error_set(err, ERR_FATAL, "wrote outside the rows, at byte %td with stride %zu",
                             (ptrdiff_t)i - GUARD_BYTES, image->stride);
    return true;
}

static bool check_case(const Case *trial, Error *err)
{
    Image want;
    if (reference_result(trial->op, &trial->in, &want, err) &&
        same_pixels(&want, &trial->out, err) && guards_hold(&trial->out, err))
        return true;
    return name_op(trial->op, err);
}

Verdict try_op(const Variant *variant, OpKind kind, uint64_t seed, Error *err)
{
    Rng rng = {seed * OP_KIND_COUNT + kind};
    const Rng constants = {draw_bits(&rng)};
    const int count = draw_int(&rng, 1, MAX_CASES);
    int channels = 0;
    do
        channels = draw_int(&rng, 1, 4);
    while (!op_accepts(kind, channels));

    Op *ops = take(MAX_CASES * sizeof *ops);
    Case cases[MAX_CASES] = {0};
    for (int i = 0; i < count; i++) {
        ops[i] = draw_op(kind, draw_shape(&rng, channels), constants, &rng);
        cases[i].op = &ops[i];
        if (!op_kind_has(kind, TRAIT_SOURCE))
            cases[i].in = draw_picture(&rng, ops[i].in);
        cases[i].out = draw_guarded(&rng, ops[i].out);
    }
    if (variant->supports && !variant->supports(&ops[0]))
        return TRIAL_SKIPPED;
    if (!variant->run(cases, count, err))
        return TRIAL_FAILED;
    for (int i = 0; i < count; i++) {
        if (!check_case(&cases[i], err)) {
            error_prefix(err, "picture %d of %d", i + 1, count);
            return TRIAL_FAILED;
        }
    }
    return TRIAL_PASSED;
}
