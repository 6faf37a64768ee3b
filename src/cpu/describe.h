/* Turns an op into its passes, with the code that is best for an instruction set. */
#pragma once

#include "cpu/pass.h"

/* The best instruction set that this processor has. */
CpuIsa cpu_best_isa(void);

int pass_count(const Op *op);
Pass pass_describe(const Op *op, int index, CpuIsa isa);
