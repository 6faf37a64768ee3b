#include "codec/png/describe_stream.h"

#include "codec/png/reader.h"

/* Each chunk takes a thread block. Writers make them 8 kB or more, or a row long. */
enum { FREE_CHUNKS = 16, BYTES_FOR_ANOTHER_CHUNK = 512 };

static bool add_chunk(PngStream *stream, const Chunk *chunk)
{
    if (stream->chunk_count++ == 0)
        stream->chunks.data = chunk->whole.data;
    bool follows = chunk->whole.data == stream->chunks.data + stream->chunks.size;
    stream->chunks.size += chunk->whole.size;
    return follows;
}

bool describe_stream(const Layout *layout, PngStream *stream)
{
    if (!fast_reader_may_take(layout) || layout->end != WALK_AT_END_CHUNK ||
        layout->data_size > MAX_STREAM_BYTES)
        return false;
    *stream = (PngStream){.shape = layout->shape, .size = layout->data_size};
    ChunkWalk walk = chunk_walk(layout->file);
    for (Chunk chunk; chunk_next(&walk, &chunk);) {
        bool is_data = chunk_is(&chunk, "IDAT");
        if (is_data && !add_chunk(stream, &chunk))
            return false;
        bool is_checked_on_gpu = is_data && chunk.data.size > 0;
        if (chunk_is_critical(&chunk) && !is_checked_on_gpu && !chunk_is_intact(&chunk))
            return false;
    }
    return stream->chunk_count <= FREE_CHUNKS + stream->size / BYTES_FOR_ANOTHER_CHUNK;
}
