/* A pass that takes much time has a twin: the same function, written in AVX2 intrinsics. A twin
 * writes the same bytes as the plain C, and touches nothing outside the rows that it is given. */
#pragma once

#include "cpu/pass.h"

/* Puts a twin in the place of the pass's plain C, if there is one that suits it. */
void avx2_substitute(Pass *pass);
