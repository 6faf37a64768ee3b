/* How a fuzz target reports a broken promise. libFuzzer catches the abort and saves the input. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

static inline void require(bool condition)
{
    if (!condition)
        abort();
}
