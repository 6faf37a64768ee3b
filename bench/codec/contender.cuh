/* One way of decoding or encoding the benchmark's pictures, on one thread with its own stream. */
#pragma once

#include <cuda_runtime.h>
#include <memory>
#include <vector>

#include "core/error.h"
#include "core/image.h"

constexpr int QUALITY = 85;

/* A JPEG, and what libjpeg-turbo makes of it. */
struct Sample {
    std::vector<uint8_t> file;
    std::vector<uint8_t> pixels; /* RGB, with lane_stride */
    std::vector<uint8_t> coded;  /* those pixels at QUALITY and 4:2:0, after the scan header */
    Shape shape;
};

using Samples = std::vector<const Sample *>;

struct Contender {
    virtual ~Contender() = default;
    /* Does all of its samples once, and waits. Decoders go from host bytes to RGB on the card, and
     * encoders from RGB on the card to host bytes. False: it cannot do them. */
    virtual bool run() = 0;
    /* Whether the last run's results are right. */
    virtual bool is_right() = 0;
};

using ContenderMaker = std::unique_ptr<Contender> (*)(const Samples &samples);

std::unique_ptr<Contender> our_decoder(const Samples &samples);
std::unique_ptr<Contender> our_encoder(const Samples &samples);
std::unique_ptr<Contender> nvjpeg_hardware_decoder(const Samples &samples);
std::unique_ptr<Contender> nvjpeg_batched_decoder(const Samples &samples);
std::unique_ptr<Contender> nvjpeg_single_decoder(const Samples &samples);
std::unique_ptr<Contender> nvjpeg_encoder(const Samples &samples);

/* A benchmark has nothing to save, so these end it at a failure. */
void require(bool ok, const char *what);
void require(cudaError_t status);

/* What every contender has: a stream, and its samples' pictures on the card. */
struct Workbench : Contender {
    Samples samples;
    cudaStream_t stream = nullptr;
    uint8_t *memory = nullptr;
    std::vector<Image> pictures;

    /* They start as the samples' pixels, or as zeros. */
    Workbench(const Samples &own, bool with_pixels);
    ~Workbench() override;
    /* The mean difference of a sample from libjpeg-turbo's, in the worst picture. */
    double worst_difference() const;
};
