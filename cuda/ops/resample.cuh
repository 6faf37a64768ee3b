/* Resampling without alpha: a kernel for each pass, with bytes in device memory between them. The
 * kernels read through a `Source`, so that the benchmark can try a texture in place of memory. */
#pragma once

#include "resample_across.cuh"
#include "resample_down.cuh"

struct MemorySource {
    void open(Recorder * /*batch*/, const Image & /*image*/)
    {
    }

    /* A place in a picture, on a word's boundary. */
    struct Cursor {
        const uint8_t *at;
        uint32_t stride;

        __device__ __forceinline__ uint32_t word(int index) const
        {
            return load_word(at + index * WORD_BYTES);
        }

        __device__ __forceinline__ Chunk chunk() const
        {
            Chunk chunk;
            load_chunk(at, chunk.words);
            return chunk;
        }

        __device__ __forceinline__ void move(uint32_t words, uint32_t rows)
        {
            at += words * WORD_BYTES + rows * stride;
        }
    };

    DEVICE Cursor cursor(Image image, uint32_t offset, int y)
    {
        image.pixels += offset;
        return {row_of(image, y), (uint32_t)image.stride};
    }
};

template <class Source>
static bool record_opaque_resample(Recorder *recorder, const OpWork *works, int count)
{
    return record_passes(recorder, works, count, 1, [&](Pass pass, const PassJob *jobs) {
        return pass.is_down ? record_down<Source>(recorder, works, count, jobs)
                            : record_across<Source>(recorder, works, count, jobs);
    });
}
