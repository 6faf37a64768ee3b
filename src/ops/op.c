#include "ops/op.h"

static const struct {
    const char *name;
    unsigned traits;
} kinds[OP_KIND_COUNT] = {
#define OP(kind, name, describe, record, traits) [kind] = {(name), (traits)},
#include "ops/list.inc"
#undef OP
};

const char *op_name(OpKind kind)
{
    return kinds[kind].name;
}

bool op_kind_has(OpKind kind, OpTrait trait)
{
    return kinds[kind].traits & trait;
}

/* The traits that only some ops of a kind have. */
static unsigned traits_by_parameters(const Op *op)
{
    if (op->kind == OP_STENCIL && op->stencil.rule == STENCIL_GRADIENT)
        return TRAIT_COMMUTES_WITH_TURN;
    if (op->kind == OP_RESAMPLE && op->resample.nearest)
        return TRAIT_ONLY_MOVES_PIXELS;
    return 0;
}

bool op_has(const Op *op, OpTrait trait)
{
    return op_kind_has(op->kind, trait) || (traits_by_parameters(op) & trait);
}
