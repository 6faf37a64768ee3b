#include "codec/jpeg/decoder/planes.h"

#include <string.h>

static void fill_quantiser(Quantiser *quantiser, const uint8_t *steps)
{
    enum { LARGEST_SAFE = (1 << SAFE_BITS) - 1 };
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++) {
        int place = block_place_of_zigzag(zigzag);
        quantiser->steps.at[place] = steps[zigzag];
        quantiser->limits.at[place] = (int16_t)(LARGEST_SAFE / max_int(steps[zigzag], 1));
    }
}

/* Upsampling weighs in a sample beyond the region, which may lie in the next MCU. */
static void find_wanted_mcus(Planes *planes)
{
    Rect region = planes->region;
    int x_halo = planes->upsampling == UPSAMPLE_NONE ? 0 : 2;
    int y_halo = planes->upsampling == UPSAMPLE_BOTH;
    planes->first_mcu = max_int(region.x - x_halo, 0) / planes->mcu_width;
    planes->end_mcu =
        min_int(ceil_div(region.x + region.width + x_halo, planes->mcu_width), planes->grid.across);
    planes->first_mcu_row = max_int(region.y - y_halo, 0) / planes->mcu_height;
}

static int rows_of(const Plane *plane)
{
    return plane->block_side * plane->v_factor;
}

static bool take_memory(Planes *planes, Error *err)
{
    size_t mcus = (size_t)(planes->end_mcu - planes->first_mcu), size = BUFFER_ALIGNMENT;
    size_t starts[COUNT(planes->of)] = {0};
    for (int i = 0; i < planes->count; i++) {
        Plane *plane = &planes->of[i];
        size_t width = mcus * (size_t)(plane->block_side * plane->h_factor);
        plane->stride = round_up(width + ROW_SLACK, BUFFER_ALIGNMENT);
        starts[i] = size + plane->stride;
        size = starts[i] + plane->stride * (size_t)rows_of(plane);
    }
    size_t row_size = planes->of[0].stride;
    if (!buffer_reset(&planes->memory, size + COUNT(planes->upsampled) * row_size, err))
        return false;
    for (int i = 0; i < planes->count; i++)
        planes->of[i].samples = planes->memory.data + starts[i];
    for (size_t i = 0; i < COUNT(planes->upsampled); i++)
        planes->upsampled[i] = planes->memory.data + size + i * row_size;
    return true;
}

bool planes_start(Planes *planes, const JpegScan *scan, const DecodeRequest *request,
                  const JpegKernels *kernels, Error *err)
{
    int block_side = BLOCK_SIDE / request->reduction;
    planes->count = request->luma ? 1 : scan->components;
    planes->kernels = kernels;
    planes->grid = mcu_grid(scan);
    planes->chroma = chroma_layout(scan, request->reduction);
    planes->upsampling = planes->count > 1 ? choose_upsampling(planes->chroma) : UPSAMPLE_NONE;
    planes->region = request->region;
    planes->mcu_width = block_side * scan->h_factor;
    planes->mcu_height = block_side * scan->v_factor;
    find_wanted_mcus(planes);
    for (int i = 0; i < planes->count; i++) {
        Plane *plane = &planes->of[i];
        fill_quantiser(&plane->quantiser, scan->quantisers[i]);
        plane->block_side = i ? planes->chroma.block_side : block_side;
        plane->h_factor = i ? 1 : scan->h_factor;
        plane->v_factor = i ? 1 : scan->v_factor;
    }
    return take_memory(planes, err);
}

void planes_free(Planes *planes)
{
    buffer_free(&planes->memory);
}

/* `y` counts the plane's rows from the top of the picture. */
static uint8_t *plane_row(const Planes *planes, const Plane *plane, int y)
{
    return plane->samples + (y - planes->mcu_row * rows_of(plane)) * (ptrdiff_t)plane->stride;
}

void planes_begin_row(Planes *planes, int mcu_row)
{
    planes->mcu_row = mcu_row;
    for (int i = 0; planes->upsampling == UPSAMPLE_BOTH && i < planes->count; i++) {
        const Plane *plane = &planes->of[i];
        uint8_t *above = plane->samples - plane->stride - 1;
        memcpy(above, above + plane->stride * (size_t)rows_of(plane), plane->stride);
    }
}

bool planes_transform(const Planes *planes, Block *blocks, int column, int count)
{
    int first = max_int(column, planes->first_mcu), end = min_int(column + count, planes->end_mcu);
    if (first >= end)
        return true;
    BlockRow row = {blocks + (ptrdiff_t)(first - column) * planes->grid.blocks, end - first,
                    planes->grid.blocks};
    for (const Plane *plane = planes->of; plane < planes->of + planes->count; plane++) {
        size_t side = (size_t)plane->block_side, step = side * (size_t)plane->h_factor;
        uint8_t *corner = plane->samples + (size_t)(first - planes->first_mcu) * step;
        for (int y = 0; y < plane->v_factor; y++, corner += side * plane->stride) {
            for (int x = 0; x < plane->h_factor; x++, row.first++) {
                SampleRow to = {corner + (size_t)x * side, plane->stride, step};
                if (!planes->kernels->transforms[side](row, &plane->quantiser, to))
                    return false;
            }
        }
    }
    return true;
}

/* At the picture's edges, a sample is its own neighbour. */
void planes_end_row(const Planes *planes)
{
    for (int i = 1; planes->upsampling != UPSAMPLE_NONE && i < planes->count; i++) {
        const Plane *plane = &planes->of[i];
        int end = min_int(planes->chroma.width, planes->end_mcu * plane->block_side) -
                  planes->first_mcu * plane->block_side;
        uint8_t *row = plane->samples;
        for (int y = 0; y < rows_of(plane); y++, row += plane->stride) {
            row[-1] = row[0];
            row[end] = row[end - 1];
        }
    }
}

/* The other row of chroma that upsampling weighs in. */
static int far_row(const Planes *planes, int y)
{
    int near = y / planes->chroma.y_step;
    if (planes->upsampling != UPSAMPLE_BOTH)
        return near;
    return clamp_int(y % 2 ? near + 1 : near - 1, 0, planes->chroma.height - 1);
}

int planes_last_mcu_row(const Planes *planes, int y)
{
    int luma = y / planes->mcu_height;
    if (planes->upsampling != UPSAMPLE_BOTH)
        return luma;
    return max_int(luma, far_row(planes, y) / planes->chroma.block_side);
}

/* A sample for each pixel of the row, from the `left`th of the wanted MCUs on. */
static const uint8_t *chroma_row(const Planes *planes, int index, int left, int y)
{
    const Plane *plane = &planes->of[1 + index];
    const uint8_t *near = plane_row(planes, plane, y / planes->chroma.y_step);
    if (planes->upsampling == UPSAMPLE_NONE)
        return near + left;
    uint8_t *to = planes->upsampled[index];
    int first = left / 2, count = ceil_div(left + planes->region.width, 2) - first;
    if (planes->upsampling == UPSAMPLE_REPEAT) {
        for (int x = 0; x < 2 * count; x++)
            to[x] = near[first + x / 2];
    } else {
        const uint8_t *far = plane_row(planes, plane, far_row(planes, y));
        planes->kernels->upsample(near + first, far + first, count, planes->upsampling, to);
    }
    return to + left % 2;
}

void planes_give_row(const Planes *planes, int y, uint8_t *to)
{
    int left = planes->region.x - planes->first_mcu * planes->mcu_width;
    const uint8_t *luma = plane_row(planes, &planes->of[0], y) + left;
    if (planes->count == 1)
        memcpy(to, luma, (size_t)planes->region.width);
    else
        planes->kernels->to_rgb(luma, chroma_row(planes, 0, left, y),
                                chroma_row(planes, 1, left, y), planes->region.width, to);
}
