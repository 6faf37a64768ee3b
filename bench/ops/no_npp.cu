/* Stands in for npp.cu in a build without NPP. */
#include "bench.cuh"

bool time_npp(const Workload & /*workload*/, double *seconds, Error * /*err*/)
{
    *seconds = 0;
    return true;
}
