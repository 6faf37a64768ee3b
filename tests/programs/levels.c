/* Prints Otsu's threshold and the stretch's range for counts that no test picture could reach.
 *
 *     levels CUT_PER_MILLION COUNT_OF_LEVEL_0 ... COUNT_OF_LEVEL_255 */
#include "ops/levels.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t histogram[256];
    if (argc != 2 + (int)COUNT(histogram))
        return 2;
    for (size_t level = 0; level < COUNT(histogram); level++)
        histogram[level] = strtoull(argv[2 + level], NULL, 10);
    StretchRange range = stretch_range(histogram, (uint32_t)strtoul(argv[1], NULL, 10));
    printf("%d %d %d\n", otsu_threshold(histogram), range.low, range.high);
    return 0;
}
