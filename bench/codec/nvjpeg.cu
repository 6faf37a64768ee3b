/* nvJPEG in each of its modes. Its pixels are not libjpeg-turbo's, so they only have to be close.
 */
#include <nvjpeg.h>

#include "contender.cuh"

namespace {

constexpr double CLOSE_ENOUGH = 3;

/* One for each back end, shared by the threads. NULL where the card lacks it. */
template <nvjpegBackend_t BACKEND>
nvjpegHandle_t library()
{
    static nvjpegHandle_t handle;
    if (!handle && nvjpegCreateEx(BACKEND, nullptr, nullptr, 0, &handle) != NVJPEG_STATUS_SUCCESS)
        handle = nullptr;
    return handle;
}

nvjpegImage_t view_of(const Image &picture)
{
    return {{picture.pixels}, {picture.stride}};
}

struct Decoder : Workbench {
    nvjpegHandle_t handle;
    bool is_batched;
    nvjpegJpegState_t state = nullptr;
    std::vector<const uint8_t *> files;
    std::vector<size_t> sizes;
    std::vector<nvjpegImage_t> views;

    Decoder(const Samples &own, nvjpegHandle_t library_handle, bool batched)
        : Workbench(own, false), handle(library_handle), is_batched(batched)
    {
        for (size_t i = 0; i < samples.size(); i++) {
            files.push_back(samples[i]->file.data());
            sizes.push_back(samples[i]->file.size());
            views.push_back(view_of(pictures[i]));
        }
        if (!handle)
            return;
        require(!nvjpegJpegStateCreate(handle, &state), "nvJPEG has no state to give");
        if (is_batched)
            require(!nvjpegDecodeBatchedInitialize(handle, state, static_cast<int>(files.size()), 1,
                                                   NVJPEG_OUTPUT_RGBI),
                    "nvJPEG refused the batch");
    }

    ~Decoder() override
    {
        require(!state || !nvjpegJpegStateDestroy(state), "nvJPEG kept its state");
    }

    bool run() override
    {
        if (!state)
            return false;
        if (is_batched)
            return !nvjpegDecodeBatched(handle, state, files.data(), sizes.data(), views.data(),
                                        stream) &&
                   !cudaStreamSynchronize(stream);
        for (size_t i = 0; i < files.size(); i++)
            if (nvjpegDecode(handle, state, files[i], sizes[i], NVJPEG_OUTPUT_RGBI, &views[i],
                             stream) ||
                cudaStreamSynchronize(stream))
                return false;
        return true;
    }

    bool is_right() override
    {
        return worst_difference() < CLOSE_ENOUGH;
    }
};

struct Encoder : Workbench {
    nvjpegHandle_t handle = library<NVJPEG_BACKEND_DEFAULT>();
    nvjpegEncoderState_t state = nullptr;
    nvjpegEncoderParams_t params = nullptr;
    std::vector<std::vector<uint8_t>> outputs;
    std::vector<size_t> sizes;

    explicit Encoder(const Samples &own) : Workbench(own, true), sizes(own.size())
    {
        require(handle && !nvjpegEncoderStateCreate(handle, &state, stream) &&
                    !nvjpegEncoderParamsCreate(handle, &params, stream) &&
                    !nvjpegEncoderParamsSetQuality(params, QUALITY, stream) &&
                    !nvjpegEncoderParamsSetSamplingFactors(params, NVJPEG_CSS_420, stream),
                "nvJPEG has no encoder to give");
        for (const Sample *sample : samples)
            outputs.emplace_back(2 * sample->file.size());
    }

    ~Encoder() override
    {
        require(!nvjpegEncoderParamsDestroy(params) && !nvjpegEncoderStateDestroy(state),
                "nvJPEG kept its encoder");
    }

    bool run() override
    {
        for (size_t i = 0; i < samples.size(); i++) {
            nvjpegImage_t view = view_of(pictures[i]);
            Shape shape = pictures[i].shape;
            sizes[i] = outputs[i].size();
            if (nvjpegEncodeImage(handle, state, params, &view, NVJPEG_INPUT_RGBI, shape.width,
                                  shape.height, stream) ||
                nvjpegEncodeRetrieveBitstream(handle, state, outputs[i].data(), &sizes[i],
                                              stream) ||
                cudaStreamSynchronize(stream))
                return false;
        }
        return true;
    }

    bool is_right() override
    {
        for (size_t i = 0; i < samples.size(); i++)
            if (sizes[i] < samples[i]->coded.size() / 2 || sizes[i] > samples[i]->coded.size() * 2)
                return false;
        return true;
    }
};

} // namespace

std::unique_ptr<Contender> nvjpeg_hardware_decoder(const Samples &samples)
{
    return std::make_unique<Decoder>(samples, library<NVJPEG_BACKEND_HARDWARE>(), true);
}

std::unique_ptr<Contender> nvjpeg_batched_decoder(const Samples &samples)
{
    return std::make_unique<Decoder>(samples, library<NVJPEG_BACKEND_GPU_HYBRID>(), true);
}

std::unique_ptr<Contender> nvjpeg_single_decoder(const Samples &samples)
{
    return std::make_unique<Decoder>(samples, library<NVJPEG_BACKEND_DEFAULT>(), false);
}

std::unique_ptr<Contender> nvjpeg_encoder(const Samples &samples)
{
    return std::make_unique<Encoder>(samples);
}
