/* The resampling kernels of one pass each, with texture fetches in place of their loads. A texel is
 * four bytes, so that a fetch brings as much as a load across does. */
#include "bench.cuh"
#include "ops/resample.cuh"

struct TextureSource {
    cudaTextureObject_t texture;

    void open(Recorder *recorder, const Image &image)
    {
        Image padded = as_bytes(image);
        padded.shape.width = (int)lane_stride(image.shape);
        texture = recorder_texture(recorder, &padded, WORD_BYTES);
    }

    struct Cursor {
        cudaTextureObject_t texture;
        float x, y;

        __device__ __forceinline__ uint32_t word(int index) const
        {
            uchar4 texel = tex2D<uchar4>(texture, x + (float)index, y);
            return pack_bytes(texel.x, texel.y, texel.z, texel.w);
        }

        __device__ __forceinline__ Chunk chunk() const
        {
            return {{word(0), word(1), word(2), word(3)}};
        }

        __device__ __forceinline__ void move(uint32_t words, uint32_t rows)
        {
            x += (float)words;
            y += (float)rows;
        }
    };

    __device__ __forceinline__ Cursor cursor(const Image & /*image*/, uint32_t offset, int y) const
    {
        uint32_t x = offset / WORD_BYTES;
        return {texture, (float)x + 0.5F, (float)y + 0.5F};
    }
};

bool record_resample_through_textures(Recorder *recorder, const OpWork *works, int count)
{
    return record_opaque_resample<TextureSource>(recorder, works, count);
}
