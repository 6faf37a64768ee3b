/* What the emulated runtime's files share: the tests' settings, and the counting of calls. */
#pragma once

#include <cuda_runtime.h>

namespace emulation {

/* The number in an environment variable. */
size_t setting(const char *name, size_t fallback);
bool driver_is(const char *kind);
int capability(); /* the cards', without its dot */

/* Every call reports here, and fails with the result unless that is cudaSuccess. */
cudaError_t count_call(bool allocates = false);

} // namespace emulation
