/* The tensor cores' product of byte matrices, from the layout of fragments in the PTX manual. */
#include <stdio.h>

#include "faults.h"

namespace {

constexpr int WARP = 32, ROWS = 16, COLUMNS = 8, DEPTH = 32;

/* One thread's arguments. */
struct Operands {
    uint32_t *sums;
    const uint32_t *left, *right;
    bool is_done;
};

void unpack(uint32_t word, bool is_signed, int16_t *to)
{
    for (int i = 0; i < 4; i++) {
        int byte = static_cast<int>(word >> 8 * i & 0xff);
        to[i] = static_cast<int16_t>(is_signed && byte > INT8_MAX ? byte - 256 : byte);
    }
}

void multiply(Operands *const (&threads)[WARP], bool left_is_signed, bool right_is_signed)
{
    int16_t rows[ROWS][DEPTH], columns[COLUMNS][DEPTH];
    for (int lane = 0; lane < WARP; lane++) {
        int group = lane / 4, depth = lane % 4 * 4;
        for (int i = 0; i < 4; i++)
            unpack(threads[lane]->left[i], left_is_signed,
                   &rows[group + i % 2 * 8][depth + i / 2 * 16]);
        for (int i = 0; i < 2; i++)
            unpack(threads[lane]->right[i], right_is_signed, &columns[group][depth + i * 16]);
    }
    for (int lane = 0; lane < WARP; lane++) {
        for (int i = 0; i < 4; i++) {
            const int16_t *row = rows[lane / 4 + i / 2 * 8],
                          *column = columns[lane % 4 * 2 + i % 2];
            int32_t sum = 0;
            for (int k = 0; k < DEPTH; k++)
                sum += row[k] * column[k];
            threads[lane]->sums[i] += static_cast<uint32_t>(sum);
        }
        threads[lane]->is_done = true;
    }
}

} // namespace

/* The first thread that goes on does the work of all, while their arguments still stand. */
void emulation::add_product(uint32_t (&sums)[4], const uint32_t (&left)[4], bool left_is_signed,
                            const uint32_t (&right)[2], bool right_is_signed)
{
    Operands own = {sums, left, right, false};
    const uint64_t *addresses = warp_exchange(reinterpret_cast<uintptr_t>(&own));
    if (own.is_done)
        return;
    Operands *threads[WARP];
    bool is_whole = true;
    for (int lane = 0; lane < WARP; lane++) {
        threads[lane] = reinterpret_cast<Operands *>(addresses[lane]); // NOLINT(*-int-to-ptr)
        is_whole = is_whole && threads[lane];
    }
    if (!is_whole || capability() < 80) {
        fputs("CUDA emulation: a matrix product takes a whole warp, and sm_80\n", stderr);
        abort();
    }
    multiply(threads, left_is_signed, right_is_signed);
}
