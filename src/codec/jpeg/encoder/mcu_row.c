#include "codec/jpeg/encoder/mcu_row.h"

#include <string.h>

#include "codec/jpeg/jpeg_tables.h"

/* A reciprocal of 16 bits, rounded up, gives exact quotients of values below 2^15. */
static void find_divisors(int quality, int chroma, Divisors *divisors)
{
    uint8_t quantisers[BLOCK_SIZE];
    jpeg_standard_quantisers(quality, chroma, quantisers);
    for (int k = 0; k < BLOCK_SIZE; k++) {
        int at = natural_index(k), divisor = quantisers[k] * FDCT_GAIN;
        int bits = magnitude_size((unsigned)divisor - 1);
        divisors->divisors[at] = (uint16_t)divisor;
        divisors->halves[at] = (uint16_t)(divisor / 2);
        divisors->reciprocals[at] = (uint16_t)ceil_div(1 << (15 + bits), divisor);
        divisors->scales[at] = (uint16_t)(1 << (17 - bits));
    }
}

/* How many lines of blocks a component has in an MCU. */
static int lines_of(const McuRow *row, int component)
{
    return component ? 1 : row->factor;
}

/* There is room for an even number of MCUs, which is whole steps of the kernels. */
static bool allocate(McuRow *row, Error *err)
{
    size_t mcus = round_up((size_t)row->mcus, 2), blocks = mcus * (size_t)row->blocks_in_mcu;
    size_t size = blocks * (sizeof(QuantisedBlock) + BLOCK_SIZE);
    if (!buffer_reset(&row->memory, size + (size_t)shape_row_bytes(row->shape), err))
        return false;
    row->blocks = (QuantisedBlock *)row->memory.data;
    uint8_t *next = (uint8_t *)(row->blocks + blocks);
    for (int component = 0; component < row->shape.channels; component++) {
        size_t side = (size_t)lines_of(row, component) * BLOCK_SIDE;
        row->planes[component] = next;
        row->strides[component] = mcus * side;
        next += mcus * side * side;
    }
    row->odd_row = next;
    return true;
}

bool mcu_row_start(McuRow *row, const EncoderKernels *kernels, Shape shape,
                   const Encoding *encoding, Error *err)
{
    row->kernels = kernels;
    row->shape = shape;
    row->factor = shape.channels > 1 && encoding->subsample ? 2 : 1;
    row->mcus = ceil_div(shape.width, row->factor * BLOCK_SIDE);
    row->blocks_in_mcu = row->factor * row->factor + shape.channels - 1;
    row->rows_taken = 0;
    for (int chroma = 0; chroma <= (shape.channels > 1); chroma++)
        find_divisors(encoding->quality, chroma, &row->divisors[chroma]);
    return allocate(row, err);
}

/* Where the next row of pixels goes, from column `x` on. */
static uint8_t *next_samples(const McuRow *row, int component, int x)
{
    int y = row->rows_taken % (row->factor * BLOCK_SIDE) / row->factor;
    int lines = lines_of(row, component);
    return row->planes[component] + (size_t)(y * lines) * row->strides[component] +
           x / row->factor * lines;
}

static void convert_steps(const McuRow *row, const uint8_t *upper, const uint8_t *lower, int x,
                          int width)
{
    if (row->shape.channels == 1) {
        memcpy(next_samples(row, 0, x), upper, (size_t)width);
        return;
    }
    YccRows out = {next_samples(row, 0, x), next_samples(row, 1, x), next_samples(row, 2, x)};
    if (row->factor == 1)
        row->kernels->convert(upper, width, out);
    else
        row->kernels->convert_420(upper, lower, width, out, row->strides[0]);
}

/* Copies the pixels from column `x` on, and repeats the last to make a whole step. */
static void pad_step(const uint8_t *pixels, Shape shape, int x, uint8_t *step)
{
    int size = (shape.width - x) * shape.channels;
    memcpy(step, pixels + (size_t)x * (size_t)shape.channels, (size_t)size);
    for (; size < STEP_PIXELS * shape.channels; size++)
        step[size] = step[size - shape.channels];
}

/* Only subsampling reads the lower row. */
static void convert_rows(const McuRow *row, const uint8_t *upper, const uint8_t *lower)
{
    int whole = row->shape.width / STEP_PIXELS * STEP_PIXELS;
    convert_steps(row, upper, lower, 0, whole);
    if (whole == row->shape.width)
        return;
    uint8_t steps[2][STEP_PIXELS * 3];
    for (int i = 0; i < row->factor; i++)
        pad_step(i ? lower : upper, row->shape, whole, steps[i]);
    convert_steps(row, steps[0], steps[1], whole, STEP_PIXELS);
}

/* Converts one row or a pair, or keeps the first of a pair. It gives the number of rows taken. */
static int take_rows(const McuRow *row, const Image *pixels)
{
    const uint8_t *first = pixels->pixels;
    if (row->rows_taken % row->factor) {
        convert_rows(row, row->odd_row, first);
    } else if (row->factor == 1 || row->rows_taken + 1 == row->shape.height) {
        convert_rows(row, first, first);
    } else if (pixels->shape.height == 1) {
        memcpy(row->odd_row, first, (size_t)shape_row_bytes(row->shape));
    } else {
        convert_rows(row, first, image_row(pixels, 1));
        return 2;
    }
    return 1;
}

/* How many rows of pixels the MCUs hold. */
static int rows_held(const McuRow *row)
{
    return (row->rows_taken - 1) % (row->factor * BLOCK_SIDE) + 1;
}

BlockRow mcu_row_blocks(const McuRow *row, int component, int line)
{
    int size = row->blocks_in_mcu;
    if (component > 0 || row->factor == 1)
        return (BlockRow){row->blocks + row->factor * row->factor - 1 + component, row->mcus, size,
                          2 * size};
    int count = line * BLOCK_SIDE < rows_held(row) ? ceil_div(row->shape.width, BLOCK_SIDE) : 0;
    return (BlockRow){row->blocks + (ptrdiff_t)line * 2, count, 1, size};
}

static void transform_component(const McuRow *row, int component)
{
    int lines = lines_of(row, component);
    uint8_t *plane = row->planes[component];
    size_t stride = row->strides[component];
    size_t filled = (size_t)ceil_div(rows_held(row), row->factor) * (size_t)lines;
    for (size_t y = filled; y < (size_t)lines * BLOCK_SIDE; y++)
        memcpy(plane + y * stride, plane + (filled - 1) * stride, stride);
    for (int line = 0; line < lines; line++) {
        BlockRow blocks = mcu_row_blocks(row, component, line);
        row->kernels->transform(plane + (size_t)line * BLOCK_SIDE * stride, stride,
                                &row->divisors[component > 0], &blocks);
    }
}

static void make_dummies(const McuRow *row)
{
    Shape shape = row->shape;
    int mcu_y = (row->rows_taken - 1) / (2 * BLOCK_SIDE);
    for (int x = row->rows_taken == shape.height ? 0 : row->mcus - 1; x < row->mcus; x++) {
        QuantisedBlock *luma = row->blocks + (ptrdiff_t)x * row->blocks_in_mcu;
        for (int place = 1; place < 4; place++)
            if (is_dummy_block(x, mcu_y, place, shape.width, shape.height))
                luma[place] = (QuantisedBlock){.values = {luma[place - 1].values[0]}};
    }
}

bool mcu_row_fill(McuRow *row, Image *pixels)
{
    do {
        if (pixels->shape.height == 0)
            return false;
        int taken = take_rows(row, pixels), left = pixels->shape.height - taken;
        *pixels = image_band(pixels, left ? taken : 0, left);
        row->rows_taken += taken;
    } while (rows_held(row) < row->factor * BLOCK_SIDE && row->rows_taken < row->shape.height);

    for (int component = 0; component < row->shape.channels; component++)
        transform_component(row, component);
    if (row->factor > 1)
        make_dummies(row);
    return true;
}

ALWAYS_INLINE void predict(QuantisedBlock *block, bool is_chroma, int shift, int *last_dc)
{
    int dc = block->values[0] >> shift;
    block->dc_step = (int16_t)(dc - *last_dc);
    block->is_chroma = is_chroma;
    *last_dc = dc;
}

void mcu_row_predict(const McuRow *row, int shift, int last_dc[3])
{
    int luma = last_dc[0], cb = last_dc[1], cr = last_dc[2];
    int luma_blocks = row->factor * row->factor;
    bool has_chroma = row->shape.channels > 1;
    QuantisedBlock *block = row->blocks;
    for (int left = row->mcus; left > 0; left--) {
        for (int i = 0; i < luma_blocks; i++)
            predict(block++, false, shift, &luma);
        if (has_chroma) {
            predict(block++, true, shift, &cb);
            predict(block++, true, shift, &cr);
        }
    }
    memcpy(last_dc, (int[]){luma, cb, cr}, 3 * sizeof *last_dc);
}

void mcu_row_free(McuRow *row)
{
    buffer_free(&row->memory);
}
