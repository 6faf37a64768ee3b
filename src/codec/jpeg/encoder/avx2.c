#include "codec/jpeg/encoder/kernels.h"

#ifdef __x86_64__
#include <pthread.h>

#include "codec/jpeg/encoder/avx2.h"

const EncoderKernels *jpeg_avx2_encoder_kernels(void)
{
    static const EncoderKernels kernels = {avx2_to_ycc, avx2_to_ycc_420, avx2_fdct,
                                           avx2_list_symbols, avx2_find_masks};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return NULL;
    pthread_once(&once, avx2_prepare_symbols);
    return &kernels;
}
#endif
