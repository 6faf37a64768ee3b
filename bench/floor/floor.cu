/* The time that no GPU tool can avoid: it starts CUDA, reads every input, writes an output of a
 * given size for each, and exits. Files go through the program's own reader and writer.
 *
 *     bench-floor THREADS OUTPUT_BYTES INPUT_DIRECTORY OUTPUT_DIRECTORY */
#include <atomic>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "ops/gpu.h"

extern "C" {
#include "files/input.h"
#include "files/output/output.h"
}

namespace {

void require(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "bench-floor: %s\n", what);
        _exit(EXIT_FAILURE);
    }
}

void copy_files(const FileList *files, std::atomic<size_t> *next, size_t output_size)
{
    Error err = {};
    OutputParams params = {};
    OutputWriter *writer = output_writer_create(&params, &err);
    require(writer != nullptr, err.message);
    Buffer contents = {};
    for (size_t index = (*next)++; index < file_list_count(files); index = (*next)++) {
        FileEntry entry;
        Input input;
        require(file_list_entry(files, index, 0, &entry, &err) &&
                    input_open(&input, &entry, 0, &err) &&
                    buffer_reset(&contents, max_size(input.size, output_size), &err) &&
                    input_read(&input, contents.data, &err),
                err.message);
        input_close(&input);
        FileParts output = {{}, {contents.data, output_size}};
        require(output_write(writer, entry.output, output, nullptr, &err) == OUTPUT_WRITTEN,
                err.message);
    }
    buffer_free(&contents);
    output_writer_destroy(writer);
}

} // namespace

int main(int argc, char **argv)
{
    require(argc == 5, "usage: bench-floor THREADS OUTPUT_BYTES INPUT_DIRECTORY OUTPUT_DIRECTORY");
    gpu_prepare();
    std::thread starter([] { require(cudaFree(nullptr) == cudaSuccess, "CUDA did not start"); });

    const char *no_files[] = {nullptr};
    FileListParams params = {};
    params.operands = argv + 3;
    params.operand_count = 1;
    params.output = argv[4];
    params.shard_index = params.shard_count = 1;
    params.also_read = no_files;
    Error err = {};
    const FileList *files = file_list_build(&params, &err);
    require(files != nullptr, err.message);
    starter.join();

    std::atomic<size_t> next = 0;
    std::vector<std::thread> threads(strtoul(argv[1], nullptr, 10));
    for (std::thread &thread : threads)
        thread = std::thread(copy_files, files, &next, strtoul(argv[2], nullptr, 10));
    for (std::thread &thread : threads)
        thread.join();
    _exit(EXIT_SUCCESS);
}
