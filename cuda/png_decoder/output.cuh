/* Turns tokens into bytes, a tile of the output at a time. Each byte has a cell in shared memory,
 * which holds either the byte or the distance back to one that is the same. A cell that leads to
 * another distance adds that to its own, so the longest chain halves in every round. */
#pragma once

#include "png_decoder/tokens.cuh"
#include "scan.cuh"

constexpr uint32_t CELLS_EACH = 16, TILE_CELLS = CELLS_EACH * INFLATE_THREADS;

/* Distances go up to 0x8000. A cell of 0 continues the match in the cell before. */
constexpr uint32_t BYTE_CELL = 0xff00;

DEVICE bool holds_byte(uint32_t cell)
{
    return cell >= BYTE_CELL;
}

/* A thread's view of the picture's filtered rows, with its part in their Adler-32. */
struct Output {
    uint8_t *bytes;
    uint32_t size, done;
    uint32_t sum;
    unsigned long long weighted_sum;

    __device__ __forceinline__ void put(uint32_t at, uint8_t byte)
    {
        bytes[at] = byte;
        sum += byte;
        weighted_sum += static_cast<unsigned long long>(size - at) * byte;
    }
};

/* How far a thread has got with its subsequence. Places count from the output's start. */
struct TokenCursor {
    const uint32_t *stream;
    uint32_t position;
    uint32_t at, end;
    uint32_t cell, cells_left; /* of the token in hand */
    bool reaches_too_far;      /* back, to before the output's start */
};

/* A match gets a cell at its start, and one at each multiple of 32, so that a warp can fill in the
 * rest of any 32 cells. */
DEVICE void mark_cells(const BlockCodes &codes, TokenCursor &cursor, uint16_t *cells, uint32_t tile)
{
    for (uint32_t end = min(cursor.end, tile + TILE_CELLS); cursor.at < end;) {
        if (!cursor.cells_left) {
            Token token = read_token(codes, cursor.stream, cursor.position);
            bool is_match = token.meaning == MEANS_COPY;
            cursor.reaches_too_far |= is_match && token.value > cursor.at;
            cursor.cell = is_match && !cursor.reaches_too_far ? token.value
                                                              : BYTE_CELL | (token.value & 0xff);
            cursor.cells_left = token.length;
        }
        uint32_t index = cursor.at - tile, step = min(cursor.cells_left, WARP - index % WARP);
        cells[index] = cursor.cell;
        cursor.at += step;
        cursor.cells_left -= step;
    }
}

DEVICE uint32_t cell_index(uint32_t turn)
{
    return turn * INFLATE_THREADS + threadIdx.x;
}

/* Takes the thread's cells, each from the nearest mark at or before it. */
DEVICE void spread_marks(const uint16_t *cells, uint32_t count, uint32_t (&own)[CELLS_EACH])
{
    const uint32_t up_to_me = UINT32_MAX >> (WARP - 1 - threadIdx.x % WARP);
#pragma unroll
    for (uint32_t turn = 0; turn < CELLS_EACH; turn++) {
        own[turn] = BYTE_CELL;
        if (turn * INFLATE_THREADS >= count)
            continue;
        uint32_t cell = cells[cell_index(turn)];
        auto marks = static_cast<int>(__ballot_sync(WHOLE_WARP, cell != 0) & up_to_me);
        cell = __shfl_sync(WHOLE_WARP, cell, WARP - 1 - __clz(marks));
        own[turn] = cell_index(turn) < count ? cell : BYTE_CELL;
    }
}

/* Afterwards, all distances stay within the tile. */
DEVICE void fetch_earlier_bytes(const uint8_t *tile, uint32_t (&own)[CELLS_EACH])
{
#pragma unroll
    for (uint32_t turn = 0; turn < CELLS_EACH; turn++) {
        int source = static_cast<int>(cell_index(turn) - own[turn]);
        if (!holds_byte(own[turn]) && source < 0)
            own[turn] = BYTE_CELL | tile[source];
    }
}

DEVICE void follow_distances(uint16_t *cells, uint32_t (&own)[CELLS_EACH])
{
    for (;;) {
        uint32_t least = BYTE_CELL;
#pragma unroll
        for (uint32_t turn = 0; turn < CELLS_EACH; turn++) {
            cells[cell_index(turn)] = own[turn];
            least = min(least, own[turn]);
        }
        if (!__syncthreads_or(!holds_byte(least)))
            return;
#pragma unroll
        for (uint32_t turn = 0; turn < CELLS_EACH; turn++) {
            if (holds_byte(own[turn]))
                continue;
            uint32_t source = cells[cell_index(turn) - own[turn]];
            own[turn] = holds_byte(source) ? source : own[turn] + source;
        }
        __syncthreads();
    }
}

/* Writes the bytes of `count` marked cells, and leaves all cells 0. */
DEVICE void write_tile(uint16_t *cells, uint32_t count, Output &output)
{
    uint32_t own[CELLS_EACH];
    __syncthreads();
    spread_marks(cells, count, own);
    fetch_earlier_bytes(output.bytes + output.done, own);
    follow_distances(cells, own);
#pragma unroll
    for (uint32_t turn = 0; turn < CELLS_EACH; turn++) {
        cells[cell_index(turn)] = 0;
        if (cell_index(turn) < count)
            output.put(output.done + cell_index(turn), static_cast<uint8_t>(own[turn]));
    }
    output.done += count;
    __syncthreads();
}

/* Every thread of the block calls it, with its own part of a settled window. False: the tokens
 * reach outside the output. */
DEVICE bool write_window(const BlockCodes &codes, const uint32_t *stream, const Subsequence &own,
                         uint16_t *cells, Output &output)
{
    Scanned<uint32_t> bytes = block_scan<INFLATE_THREADS>(own.bytes);
    if (bytes.total > output.size - output.done)
        return false;
    uint32_t at = output.done + bytes.before;
    TokenCursor cursor = {stream, own.start, at, at + own.bytes, 0, 0, false};
    for (uint32_t end = output.done + bytes.total; output.done < end;) {
        mark_cells(codes, cursor, cells, output.done);
        write_tile(cells, min(end - output.done, TILE_CELLS), output);
    }
    return !__syncthreads_or(cursor.reaches_too_far);
}
