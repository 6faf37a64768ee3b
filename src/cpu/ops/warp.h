/* What the warp in plain C shares with its AVX2 twin. */
#pragma once

#include "cpu/pass.h"

/* Blocks of this side keep the input that they cut across in cache, at any angle. */
enum { WARP_BLOCK_SIDE = 32 };

/* Computes these columns and rows of the band. */
void warp_block(const Pass *pass, const Band *band, Span columns, Span rows);
