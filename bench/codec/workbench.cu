#include <stdio.h>
#include <stdlib.h>

#include "contender.cuh"
#include "ops/gpu.h"

void require(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "codec benchmark: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void require(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

Workbench::Workbench(const Samples &own, bool with_pixels) : samples(own)
{
    constexpr size_t ALIGNMENT = 512;
    size_t size = ALIGNMENT;
    for (const Sample *sample : samples)
        size += round_up(sample->pixels.size(), ALIGNMENT);
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    require(cudaMalloc(reinterpret_cast<void **>(&memory), size));

    uint8_t *next = memory;
    for (const Sample *sample : samples) {
        pictures.push_back({next, lane_stride(sample->shape), sample->shape});
        const std::vector<uint8_t> &pixels = sample->pixels;
        require(with_pixels ? cudaMemcpy(next, pixels.data(), pixels.size(), cudaMemcpyHostToDevice)
                            : cudaMemset(next, 0, pixels.size()));
        next += round_up(pixels.size(), ALIGNMENT);
    }
    require(cudaDeviceSynchronize());
}

Workbench::~Workbench()
{
    require(cudaFree(memory));
    require(cudaStreamDestroy(stream));
}

double Workbench::worst_difference() const
{
    double worst = 0;
    for (size_t i = 0; i < samples.size(); i++) {
        const std::vector<uint8_t> &want = samples[i]->pixels;
        std::vector<uint8_t> got(want.size());
        require(cudaMemcpy(got.data(), pictures[i].pixels, got.size(), cudaMemcpyDeviceToHost));
        uint64_t sum = 0;
        size_t row_bytes = shape_row_bytes(pictures[i].shape);
        for (size_t row = 0; row < got.size(); row += pictures[i].stride)
            for (size_t at = row; at < row + row_bytes; at++)
                sum += abs(got[at] - want[at]);
        double mean = static_cast<double>(sum) / static_cast<double>(got.size());
        worst = mean > worst ? mean : worst;
    }
    return worst;
}
