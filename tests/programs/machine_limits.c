/* Prints the cores and the memory that a run would have, given ROOT/proc and ROOT/sys. */
#include <stdio.h>

#include "sched/machine.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: machine_limits ROOT\n", stderr);
        return 2;
    }
    MemoryLeft memory = machine_memory(argv[1]);
    printf("%d %zu\n%s\n", machine_cores(argv[1]), memory.bytes, memory.name);
    return 0;
}
