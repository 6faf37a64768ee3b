#include "codec/bmp/runs.h"

#include "core/bytes.h"

/* A count of 0 is followed by one of these, or by the number of pixels that are spelt out. */
enum { END_OF_ROW, END_OF_PICTURE, JUMP };

typedef struct {
    const BmpHeader *header;
    uint8_t *indices;
    int x, y;
} Pen;

/* A `step` of 0 repeats the first byte. Writers code a row's padding too, which is dropped. */
static bool draw(Pen *pen, const uint8_t *bytes, int step, int count)
{
    const BmpHeader *header = pen->header;
    int width = header->shape.width;
    if (pen->y >= header->shape.height || pen->x + count > (int)header->stride * 8 / header->depth)
        return false;
    uint8_t *row = pen->indices + (size_t)pen->y * (size_t)width;
    for (int i = 0; i < min_int(count, width - pen->x); i++) {
        int at = step * (header->depth == 8 ? i : i / 2);
        row[pen->x + i] = header->depth == 8 ? bytes[at] : bytes[at] >> (i % 2 ? 0 : 4) & 15;
    }
    pen->x += count;
    return true;
}

static bool move_to(Pen *pen, int x, int y)
{
    pen->x = x;
    pen->y = y;
    return x <= pen->header->shape.width && y <= pen->header->shape.height;
}

/* With what follows it, up to an even size. */
static size_t code_size(const uint8_t *code, int depth)
{
    if (code[0] || code[1] < JUMP)
        return 2;
    return code[1] == JUMP ? 4 : 2 + round_up(packed_row_size(code[1], depth), 2);
}

static bool obey(Pen *pen, const uint8_t *code)
{
    if (code[0])
        return draw(pen, code + 1, 0, code[0]);
    if (code[1] == END_OF_ROW)
        return move_to(pen, 0, pen->y + 1);
    if (code[1] == JUMP)
        return move_to(pen, pen->x + code[2], pen->y + code[3]);
    return draw(pen, code + 2, 1, code[1]);
}

RunsEnd bmp_expand_runs(const BmpHeader *header, uint8_t *indices)
{
    Shape shape = header->shape;
    Pen pen = {.header = header, .indices = memset(indices, 0, shape_pixels(shape))};
    for (Bytes rest = header->data; rest.size >= 2;) {
        size_t size = code_size(rest.data, header->depth);
        if (bytes_start_with(rest, (Bytes){(const uint8_t[]){0, END_OF_PICTURE}, 2}))
            return RUNS_COMPLETE;
        if (size > rest.size || (pen.y == shape.height && bytes_are_zero(rest)))
            break;
        if (!obey(&pen, rest.data))
            return RUNS_OUT_OF_BOUNDS;
        if (pen.y == shape.height - 1 && pen.x >= shape.width)
            return RUNS_COMPLETE; /* with or without the code that says so */
        rest = bytes_after(rest, size);
    }
    return RUNS_CUT_SHORT;
}
