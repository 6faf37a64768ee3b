/* For loops that shift by variable counts and count bits, which takes a third of the steps with
 * these instructions. On x86-64, the caller must know that the processor has BMI2. All that do have
 * the others too. */
#pragma once

#ifdef __x86_64__
#define WITH_BMI2 __attribute__((target("bmi,bmi2,lzcnt,popcnt")))
/* Clang heeds only one such attribute. */
#define WITH_AVX2_AND_BMI2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define WITH_BMI2
#endif
