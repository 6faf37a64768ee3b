/* The AVX2 twins of the decoder's transforms, for avx2.c. */
#pragma once

#include "codec/jpeg/decoder/kernels.h"

InverseTransform jpeg_avx2_transform_to_8, jpeg_avx2_transform_to_4, jpeg_avx2_transform_to_2;
