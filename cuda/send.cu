#include "send.cuh"

#include "check.cuh"
#include "device.cuh"

namespace {

/* A few blocks saturate the bus. More would only occupy multiprocessors that other lanes need. */
constexpr uint32_t THREADS = 512, MAX_BLOCKS_FOR_PARCEL = 8, MIN_BYTES_FOR_BLOCK = 64 << 10;

struct SendParams {
    const Parcel *parcels;
    TileMap map;
};

PORTABLE uint32_t blocks_for(const Parcel &parcel)
{
    return static_cast<uint32_t>(
        min_size(parcel.size / MIN_BYTES_FOR_BLOCK + 1, MAX_BLOCKS_FOR_PARCEL));
}

__global__ void __launch_bounds__(THREADS) send_parcels(SendParams params)
{
    Tile tile = this_tile(params.map);
    const Parcel parcel = params.parcels[tile.picture];
    size_t count = (parcel.size + sizeof(uint4) - 1) / sizeof(uint4),
           step = size_t{blocks_for(parcel)} * THREADS;
#pragma unroll 4
    for (size_t i = tile.index * THREADS + threadIdx.x; i < count; i += step)
        static_cast<uint4 *>(parcel.to)[i] = __ldg(static_cast<const uint4 *>(parcel.from) + i);
}

} // namespace

cudaError_t send_load_kernel(int *architecture)
{
    cudaFuncAttributes attributes = {};
    cudaError_t status =
        cudaFuncGetAttributes(&attributes, reinterpret_cast<const void *>(send_parcels));
    *architecture = attributes.ptxVersion;
    return status;
}

bool send_record(Recorder *recorder, const Parcel *parcels, int count)
{
    Staged<Parcel> staged = recorder_stage<Parcel>(recorder, count);
    if (!staged.host)
        return false;
    uint32_t blocks[MAX_PARCELS];
    for (int i = 0; i < count; i++) {
        staged.host[i] = parcels[i];
        blocks[i] = blocks_for(parcels[i]);
    }
    SendParams params = {staged.device, {}};
    return recorder_map_tiles(recorder, blocks, count, &params.map) &&
           recorder_launch(recorder, send_parcels, {params.map.blocks, THREADS}, params);
}

bool send_fetch(void *host, const void *from, size_t size, cudaStream_t stream, Error *err)
{
    return size == 0 || (cuda_ok(cudaMemcpyAsync(host, from, size, cudaMemcpyDeviceToHost, stream),
                                 "starting a download", err) &&
                         cuda_ok(cudaStreamSynchronize(stream), "downloading a batch", err));
}
