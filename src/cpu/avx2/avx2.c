#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"

void avx2_substitute(Pass *pass)
{
    static void (*const substitutes[OP_KIND_COUNT])(Pass *) = {
        [OP_TABLE] = substitute_table,       [OP_LEVELS] = substitute_table,
        [OP_MATRIX] = substitute_matrix,     [OP_SEPARABLE] = substitute_separable,
        [OP_COLOUR] = substitute_colour,     [OP_STENCIL] = substitute_stencil,
        [OP_MEDIAN] = substitute_median,     [OP_RESAMPLE] = substitute_resample,
        [OP_REORIENT] = substitute_reorient, [OP_WARP] = substitute_warp,
    };
    pass->averager = &avx2_averager;
    if (substitutes[pass->op->kind])
        substitutes[pass->op->kind](pass);
}

#endif
