/* The time that no GPU tool can avoid: it starts CUDA, reads every input, writes an output of a
 * given size for each, and exits. Files go through the program's own reader and writer. With --tar
 * they are too long for that, so all threads take pieces of them.
 *
 *     bench-floor THREADS OUTPUT_BYTES INPUT_DIRECTORY OUTPUT_DIRECTORY [--tar] */
#include <atomic>
#include <cuda_runtime.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

struct Archive {
    Input input;
    int output;
};

std::vector<Archive> open_archives(const FileList *files)
{
    std::vector<Archive> archives(file_list_count(files));
    for (size_t i = 0; i < archives.size(); i++) {
        FileEntry entry;
        Error err = {};
        require(file_list_entry(files, i, 0, &entry, &err) &&
                    input_open(&archives[i].input, &entry, 0, &err),
                err.message);
        archives[i].output = open(entry.output, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
        require(archives[i].output >= 0, "cannot create an output");
    }
    return archives;
}

/* Neighbouring tasks are of different archives, since a file takes one write at a time. */
void copy_pieces(const std::vector<Archive> *archives, std::atomic<size_t> *next,
                 size_t output_size)
{
    constexpr size_t WRITTEN_AT_ONCE = 512 << 10;
    size_t pieces = output_size / WRITTEN_AT_ONCE + 1, count = archives->size();
    Error err = {};
    Buffer contents = {};
    for (size_t task = (*next)++; task < pieces * count; task = (*next)++) {
        const Archive &archive = (*archives)[task % count];
        size_t piece = task / count, in = archive.input.size / pieces, out = output_size / pieces;
        Input part = input_part(&archive.input, piece * in, in);
        require(buffer_reset(&contents, max_size(in, out), &err) &&
                    input_read(&part, contents.data, &err),
                err.message);
        require(pwrite(archive.output, contents.data, out, static_cast<off_t>(piece * out)) ==
                    static_cast<ssize_t>(out),
                "cannot write an output");
    }
    buffer_free(&contents);
}

} // namespace

int main(int argc, char **argv)
{
    bool of_archives = argc == 6 && strcmp(argv[5], "--tar") == 0;
    require(argc == 5 || of_archives,
            "usage: bench-floor THREADS OUTPUT_BYTES INPUT_DIRECTORY OUTPUT_DIRECTORY [--tar]");
    gpu_prepare();
    std::thread starter([] { require(cudaFree(nullptr) == cudaSuccess, "CUDA did not start"); });

    const char *no_files[] = {nullptr};
    FileListParams params = {};
    params.operands = argv + 3;
    params.operand_count = 1;
    params.output = argv[4];
    params.archives = of_archives;
    params.shard_index = params.shard_count = 1;
    params.also_read = no_files;
    Error err = {};
    const FileList *files = file_list_build(&params, &err);
    require(files != nullptr, err.message);
    std::vector<Archive> archives = of_archives ? open_archives(files) : std::vector<Archive>();
    starter.join();

    std::atomic<size_t> next = 0;
    std::vector<std::thread> threads(strtoul(argv[1], nullptr, 10));
    size_t output_size = strtoul(argv[2], nullptr, 10);
    for (std::thread &thread : threads)
        thread = of_archives ? std::thread(copy_pieces, &archives, &next, output_size)
                             : std::thread(copy_files, files, &next, output_size);
    for (std::thread &thread : threads)
        thread.join();
    _exit(EXIT_SUCCESS);
}
