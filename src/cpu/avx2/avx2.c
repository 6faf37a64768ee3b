#include "cpu/avx2/avx2.h"

void avx2_substitute(Pass *pass)
{
    (void)pass;
}
