/* For the libraries that stand in for a file system, and pass their calls on to the C library. */
#pragma once

#include <dlfcn.h>

/* The C library's own function of that name. */
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
