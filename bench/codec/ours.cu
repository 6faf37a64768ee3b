/* Our codec, driven as a lane drives it: each run records its batch anew. */
#include <string.h>

#include "check.cuh"
#include "codec/codec.h"
#include "contender.cuh"
#include "encoders.cuh"
#include "jpeg/decode.cuh"
#include "memory.cuh"
#include "replay.cuh"
#include "send.cuh"

namespace {

constexpr size_t STAGING_SIZE = size_t{4} << 20, ARENA_SIZE = size_t{1} << 30;

struct Ours : Workbench {
    Ledger ledger = {PTHREAD_MUTEX_INITIALIZER, 0, {}};
    Pinned staging = {}, mailbox = {};
    void *arena = nullptr;
    Recorder *recorder =
        recorder_create(0, false); /* the codec does not ask for the architecture */
    Error err = {};

    Ours(const Samples &own, bool with_pixels, size_t mailbox_size) : Workbench(own, with_pixels)
    {
        require(recorder && pinned_map(&staging, STAGING_SIZE) &&
                    pinned_map(&mailbox, mailbox_size) &&
                    pinned_register(&staging, &ledger, &err) &&
                    pinned_register(&mailbox, &ledger, &err),
                "no pinned memory");
        require(cudaMalloc(&arena, ARENA_SIZE) == cudaSuccess, "no device memory");
    }

    ~Ours() override
    {
        recorder_destroy(recorder);
        release_quietly(cudaFree(arena));
        pinned_free(&staging, &ledger);
        pinned_free(&mailbox, &ledger);
    }

    void begin()
    {
        RecorderMemory lent = {static_cast<uint8_t *>(arena), ARENA_SIZE, staging.host,
                               staging.size};
        recorder_begin(recorder, &lent);
    }

    bool finish()
    {
        return recorder_needs(recorder).arena <= ARENA_SIZE &&
               recorder_upload(recorder, stream, &err) && recorder_replay(recorder, stream, &err) &&
               recorder_finish(recorder, stream, &err);
    }
};

size_t total_file_size(const Samples &samples)
{
    size_t size = READ_SLACK;
    for (const Sample *sample : samples)
        size += sample->file.size();
    return size;
}

struct Decoder : Ours {
    ReadOptions options = {};
    Codec *codec;

    explicit Decoder(const Samples &own)
        : Ours(own, false, total_file_size(own)), codec(codec_create(&options, &err))
    {
        require(codec != nullptr, "no memory");
        options.max_pixels = UINT64_MAX;
        uint8_t *next = mailbox.host;
        for (const Sample *sample : samples) {
            memcpy(next, sample->file.data(), sample->file.size());
            next += sample->file.size();
        }
    }

    ~Decoder() override
    {
        codec_destroy(codec);
    }

    bool run() override
    {
        begin();
        size_t count = samples.size(), at = 0;
        auto *files = recorder_take<uint8_t>(recorder, mailbox.size);
        uint32_t *declined =
            recorder_stage<uint32_t>(recorder, 1).device; /* the pixels would show it */
        std::vector<Probe> probes(count);
        std::vector<DecodeRequest> requests(count);
        std::vector<DecodeView> views(count);
        std::vector<DecodeWork> works(count);
        for (size_t i = 0; i < count; at += samples[i++]->file.size()) {
            Warnings warnings = {};
            Bytes file = {mailbox.host + at, samples[i]->file.size()};
            if (!codec_probe(codec, file, &probes[i], &warnings, &err) || !probes[i].has_scan)
                return false;
            const JpegScan *scan = &probes[i].scan;
            requests[i] = {false, 1, {0, 0, scan->width, scan->height}};
            views[i] = {&requests[i], pictures[i]};
            works[i] = {decode_describe(&probes[i]), files + (scan->data.data - mailbox.host),
                        &views[i], 1, declined};
        }
        require(cudaMemcpyAsync(files, mailbox.host, at, cudaMemcpyHostToDevice, stream));
        return jpeg_lane_decoder.record(recorder, works.data(), static_cast<int>(count)) &&
               finish();
    }

    bool is_right() override
    {
        return worst_difference() == 0;
    }
};

/* The mailbox holds the spans, and then the coded data. */
struct Encoder : Ours {
    static constexpr size_t CODED_AT = LANE_MAX_TASKS * sizeof(CodedSpan);

    explicit Encoder(const Samples &own) : Ours(own, true, CODED_AT + 2 * total_file_size(own))
    {
    }

    bool run() override
    {
        begin();
        size_t count = samples.size(), capacity = mailbox.size - CODED_AT;
        CodedSpan *spans = recorder_stage<CodedSpan>(recorder, count).device;
        auto *coded = recorder_take<uint8_t>(recorder, capacity);
        std::vector<EncodeWork> works(count);
        for (size_t i = 0; i < count; i++)
            works[i] = {pictures[i], {ENCODING_BASELINE_JPEG, QUALITY, true}, &spans[i]};
        Parcel parcel = {spans, mailbox.device, count * sizeof(CodedSpan)};
        return encoders_record(recorder, works.data(), static_cast<int>(count), coded, capacity) &&
               send_record(recorder, &parcel, 1) && finish() &&
               sent_spans()[count - 1].end <= capacity &&
               send_fetch(mailbox.host + CODED_AT, coded, sent_spans()[count - 1].end, stream,
                          &err);
    }

    const CodedSpan *sent_spans() const
    {
        return reinterpret_cast<const CodedSpan *>(mailbox.host);
    }

    bool is_right() override
    {
        const CodedSpan *span = sent_spans();
        const uint8_t *coded = mailbox.host + CODED_AT;
        for (const Sample *sample : samples) {
            if (sample->coded != std::vector<uint8_t>(coded + span->begin, coded + span->end))
                return false;
            span++;
        }
        return true;
    }
};

} // namespace

std::unique_ptr<Contender> our_decoder(const Samples &samples)
{
    return std::make_unique<Decoder>(samples);
}

std::unique_ptr<Contender> our_encoder(const Samples &samples)
{
    return std::make_unique<Encoder>(samples);
}
