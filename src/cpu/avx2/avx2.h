/* Twins of the hot passes in AVX2 intrinsics. They write the same bytes as plain C, and like it
 * touch nothing outside the rows that they are given. */
#pragma once

#include "cpu/pass.h"

/* Puts a twin in the place of the pass's plain C, if there is one that suits it. */
void avx2_substitute(Pass *pass);
