/* Races our JPEG codec against nvJPEG's modes, on colour JPEGs of one kind.
 *
 *     bench-codec decode|encode FILE...
 *
 * Each entry's results are checked, which also warms it up, and then it is timed with events. */
#include <atomic>
#include <fstream>
#include <iterator>
#include <stdio.h>
#include <string.h>
#include <thread>

#include "codec/codec.h"
#include "contender.cuh"
#include "core/clock.h"
#include "ops/gpu.h"

namespace {

constexpr double SECONDS_AN_ENTRY = 0.4;

struct Entry {
    const char *name;
    ContenderMaker make;
    int threads;
    size_t batch_pixels, min_batch;
};

constexpr size_t MEGAPIXEL = 1000000;

/* Ours comes first, and the ratios are to its best. A batch of progressive files takes long
 * however small it is, so they gain from larger ones. nvJPEG only decodes Huffman codes on the card
 * in batches of over 100. */
const std::vector<Entry> DECODERS = {
    {"imgkiln", our_decoder, 8, 50 * MEGAPIXEL, 1},
    {"imgkiln, larger batches", our_decoder, 16, 150 * MEGAPIXEL, 1},
    {"nvJPEG, hardware engine", nvjpeg_hardware_decoder, 2, 50 * MEGAPIXEL, 32},
    {"nvJPEG, hardware engine", nvjpeg_hardware_decoder, 8, 25 * MEGAPIXEL, 16},
    {"nvJPEG, batched on CUDA", nvjpeg_batched_decoder, 2, 50 * MEGAPIXEL, 101},
    {"nvJPEG, one by one", nvjpeg_single_decoder, 16, 5 * MEGAPIXEL, 1},
};

const std::vector<Entry> ENCODERS = {
    {"imgkiln", our_encoder, 8, 50 * MEGAPIXEL, 1},
    {"nvJPEG", nvjpeg_encoder, 2, 5 * MEGAPIXEL, 1},
    {"nvJPEG", nvjpeg_encoder, 4, 5 * MEGAPIXEL, 1},
    {"nvJPEG", nvjpeg_encoder, 8, 5 * MEGAPIXEL, 1},
    {"nvJPEG", nvjpeg_encoder, 16, 5 * MEGAPIXEL, 1},
};

Sample load_sample(Codec *codec, const char *path)
{
    std::ifstream stream(path, std::ios::binary);
    Sample sample = {{std::istreambuf_iterator<char>(stream), {}}, {}, {}, {}};
    Error err = {};
    Warnings warnings = {};
    Probe probe;
    require(codec_probe(codec, {sample.file.data(), sample.file.size()}, &probe, &warnings, &err),
            err.message);
    require(probe.has_scan && probe.shape.channels == 3,
            "the files have to be in colour, and of a kind that the GPU decodes");

    Shape shape = sample.shape = probe.shape;
    sample.pixels.resize(lane_bytes(shape));
    Image image = {sample.pixels.data(), lane_stride(shape), shape};
    DecodeRequest request = {false, 1, {0, 0, shape.width, shape.height}};
    WriteOptions options = {};
    options.quality = QUALITY;
    Target target = {};
    target.format = probe.format;
    target.options = &options;
    target.shape = shape;
    target.source = &probe;
    target.warnings = &warnings;
    Bytes file;
    require(decode_start(codec, &probe, &request, &warnings, &err) &&
                decode_rows(codec, &image, &err) && decode_finish(codec, &err) &&
                encode_start(codec, &target, &err) && encode_rows(codec, &image, &err) &&
                encode_finish(codec, &file, &err) &&
                codec_probe(codec, file, &probe, &warnings, &err),
            err.message);
    sample.coded.assign(probe.scan.data.data, probe.scan.data.data + probe.scan.data.size);
    return sample;
}

/* Runs each contender on a thread, again and again, and returns the batches done in a second. */
double time_batches(const std::vector<std::unique_ptr<Contender>> &contenders)
{
    cudaEvent_t start = nullptr, end = nullptr;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&end));
    std::atomic<int> batches = 0;
    std::vector<std::thread> threads;
    threads.reserve(contenders.size());
    double deadline = clock_now() + SECONDS_AN_ENTRY;
    require(cudaEventRecord(start, nullptr));
    for (const auto &contender : contenders)
        threads.emplace_back([&] {
            for (; clock_now() < deadline; batches++)
                require(contender->run(), "a contender failed");
        });
    for (std::thread &thread : threads)
        thread.join();
    float milliseconds = 0;
    require(cudaEventRecord(end, nullptr));
    require(cudaEventSynchronize(end));
    require(cudaEventElapsedTime(&milliseconds, start, end));
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(end));
    return batches * 1e3 / milliseconds;
}

/* Pictures a second, or 0 if this card or these files are beyond it. */
double race(const Entry &entry, const std::vector<Sample> &samples)
{
    size_t wished = entry.batch_pixels / shape_pixels(samples[0].shape), next = 0;
    Samples batch(min_size(max_size(wished, entry.min_batch), LANE_MAX_TASKS));
    std::vector<std::unique_ptr<Contender>> contenders;
    for (int thread = 0; thread < entry.threads; thread++) {
        for (const Sample *&sample : batch)
            sample = &samples[next++ % samples.size()];
        contenders.push_back(entry.make(batch));
        if (!contenders.back()->run())
            return 0;
    }
    require(contenders.back()->is_right(), "a contender's results are wrong");
    return time_batches(contenders) * static_cast<double>(batch.size());
}

} // namespace

int main(int argc, char **argv)
{
    require(argc > 2, "usage: bench-codec decode|encode FILE...");
    Error err = {};
    ReadOptions options = {};
    options.max_pixels = UINT64_MAX;
    Codec *codec = codec_create(&options, &err);
    require(codec != nullptr, err.message);
    std::vector<Sample> samples;
    for (int i = 2; i < argc; i++)
        samples.push_back(load_sample(codec, argv[i]));
    codec_destroy(codec);

    double ours = 0;
    for (const Entry &entry : strcmp(argv[1], "encode") == 0 ? ENCODERS : DECODERS) {
        double rate = race(entry, samples);
        if ((entry.make == our_decoder || entry.make == our_encoder) && rate > ours)
            ours = rate;
        printf("%s %-24s %2d threads ", argv[1], entry.name, entry.threads);
        if (rate > 0)
            printf("%9.0f pictures/s   ours is %5.1f times that\n", rate, ours / rate);
        else
            puts("not available");
    }
    return 0;
}
