/* Cropping and padding. Each chunk of the output is an unaligned chunk of the input, with the fill
 * masked in wherever the input does not reach. */
#include <string.h>

#include "records.cuh"
#include "rows.cuh"

struct CanvasJob : Job {
    int offset, y;    /* of the input's corner, in bytes and rows */
    uint32_t fill[3]; /* a row of any channels repeats after three words */
    bool only_crops;
};

struct CanvasParams {
    Jobs<CanvasJob> jobs;
};

/* The bytes of a word that come before byte `count`. */
DEVICE uint32_t bytes_before(int count)
{
    return count >= WORD_BYTES ? ~0U : (1U << 8 * max_int(count, 0)) - 1;
}

/* Puts the fill wherever chunks that were read from byte `from` of rows `top` on left the input. */
DEVICE void fill_outside(const CanvasJob &job, int from, int top, Chunk (&chunks)[CHUNKWISE_ROWS])
{
    int row_bytes = shape_row_bytes(job.in.shape);
#pragma unroll
    for (int i = 0; i < CHUNK_WORDS; i++) {
        int start = from + i * WORD_BYTES;
        uint32_t phase = (uint32_t)(start + job.offset) / WORD_BYTES % 3;
        uint32_t fill = phase == 0 ? job.fill[0] : phase == 1 ? job.fill[1] : job.fill[2];
        uint32_t inside = bytes_before(row_bytes - start) & ~bytes_before(-start);
#pragma unroll
        for (int row = 0; row < CHUNKWISE_ROWS; row++) {
            uint32_t kept = contains(job.in.shape, 0, top + row) ? inside : 0;
            chunks[row].words[i] = (chunks[row].words[i] & kept) | (fill & ~kept);
        }
    }
}

static __global__ void __launch_bounds__(CHUNKWISE_THREADS)
    canvas_kernel(GRID_CONSTANT CanvasParams params)
{
    Placed<CanvasJob> job = this_job(params.jobs);
    ChunkColumn column = this_chunk_column(job);
    if (!contains(job.out.shape, column.offset, column.top))
        return;
    int from = column.offset - job.offset;
    int top = column.top - job.y;
    Chunk chunks[CHUNKWISE_ROWS];
#pragma unroll
    for (int row = 0; row < CHUNKWISE_ROWS; row++)
        chunks[row] = load_unaligned<1>(job.in, from, top + row);
    if (!job.only_crops)
        fill_outside(job, from, top, chunks);
#pragma unroll
    for (int row = 0; row < CHUNKWISE_ROWS; row++)
        store_aligned(job.out, column.offset, column.top + row, chunks[row].words);
}

bool record_canvas(Recorder *recorder, const OpWork *works, int count)
{
    auto describe = [&](CanvasJob &job, int index) {
        const CanvasOp &op = works[index].op->canvas;
        int channels = job.in.shape.channels;
        uint8_t fill[sizeof job.fill];
        for (size_t at = 0; at < sizeof fill; at += channels)
            memcpy(&fill[at], op.fill, channels);
        memcpy(job.fill, fill, sizeof fill);
        job.offset = op.x * channels;
        job.y = op.y;
        Shape in = job.in.shape, out = job.out.shape;
        job.only_crops =
            contains(in, -op.x, -op.y) && contains(in, out.width - 1 - op.x, out.height - 1 - op.y);
        return describe_bytewise(job, index);
    };
    CanvasParams params;
    return stage_jobs(recorder, works, count, CHUNKWISE_TILE, &params.jobs, describe) &&
           launch_tiles(recorder, canvas_kernel, CHUNKWISE_THREADS, params);
}
