/* Runs a command on a card that has only so much memory free, by holding the rest.
 *
 *     bench-crowd MEGABYTES COMMAND... */
#include <cuda_runtime.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int fail(const char *cause)
{
    fprintf(stderr, "bench-crowd: %s\n", cause);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return fail("usage: bench-crowd MEGABYTES COMMAND...");
    size_t left = strtoull(argv[1], nullptr, 10) << 20, free_bytes = 0, total_bytes = 0;
    void *held = nullptr;
    if (cudaMemGetInfo(&free_bytes, &total_bytes) != cudaSuccess ||
        (free_bytes > left && cudaMalloc(&held, free_bytes - left) != cudaSuccess))
        return fail("cannot take the card's memory");

    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ) != 0 ||
        waitpid(child, &status, 0) != child)
        return fail("cannot run the command");
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
