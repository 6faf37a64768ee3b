/* The search goes inwards from each edge and stops at the first mark, so it reads only the border.
 */
#include "cpu/analysis/content.h"

#include <stdlib.h>
#include <string.h>

enum { CORNERS = 4 };

/* So many pixels are compared with the background at once, in a loop that becomes vector code. */
enum { RUN = 32 };

/* Touching pixels are a speck until their differences add up to more than this many tolerances. */
enum { SPECK_WEIGHT = 12 };

typedef struct {
    const Image *picture;
    int tolerance;
    uint8_t colour[4];
    int first_channel;                   /* under a transparent background, only alpha counts */
    uint8_t low[RUN * 4], high[RUN * 4]; /* the samples that a run of it may have */
} Background;

typedef struct {
    int x, y;
} Point;

static const Point DOWNWARD = {0, 1}, UPWARD = {0, -1}, RIGHTWARD = {1, 0}, LEFTWARD = {-1, 0};

static const uint8_t *pixel_at(const Image *picture, Point at)
{
    return image_row(picture, at.y) + (size_t)at.x * (size_t)picture->shape.channels;
}

static int distance(const uint8_t *a, const uint8_t *b, int first_channel, int channels)
{
    int most = 0;
    for (int c = first_channel; c < channels; c++)
        most = max_int(most, abs(a[c] - b[c]));
    return most;
}

/* A corner that can hardly be seen is all zeros. */
static void read_corners(const Image *picture, int tolerance, uint8_t corners[CORNERS][4])
{
    const Shape shape = picture->shape;
    for (int k = 0; k < CORNERS; k++) {
        Point at = {k % 2 * (shape.width - 1), k / 2 * (shape.height - 1)};
        const uint8_t *pixel = pixel_at(picture, at);
        memset(corners[k], 0, sizeof corners[k]);
        if (!has_alpha(shape.channels) || pixel[shape.channels - 1] > min_int(tolerance, 254))
            memcpy(corners[k], pixel, (size_t)shape.channels);
    }
}

/* Takes the median of the largest group of corners that are alike. The median of all four would be
 * no corner's colour where the subject reaches two of them, as in a portrait. */
static void median_colour(uint8_t corners[CORNERS][4], int tolerance, uint8_t colour[4])
{
    int largest = 0;
    for (int k = 0; k < CORNERS; k++) {
        int count = 0, sum[4] = {0}, least[4] = {255, 255, 255, 255}, most[4] = {0};
        for (int i = 0; i < CORNERS; i++) {
            if (distance(corners[k], corners[i], 0, 4) > tolerance)
                continue;
            count++;
            for (int c = 0; c < 4; c++) {
                sum[c] += corners[i][c];
                least[c] = min_int(least[c], corners[i][c]);
                most[c] = max_int(most[c], corners[i][c]);
            }
        }
        if (count <= largest)
            continue;
        largest = count;
        for (int c = 0; c < 4; c++)
            colour[c] =
                (uint8_t)(count > 2 ? (sum[c] - least[c] - most[c]) / (count - 2) : sum[c] / count);
    }
}

static void find_background(const Image *picture, int tolerance, Background *background)
{
    const int channels = picture->shape.channels;
    *background = (Background){.picture = picture, .tolerance = tolerance};
    uint8_t corners[CORNERS][4];
    read_corners(picture, tolerance, corners);
    median_colour(corners, tolerance, background->colour);
    if (has_alpha(channels) && background->colour[channels - 1] == 0)
        background->first_channel = channels - 1;
    for (int i = 0; i < RUN * channels; i++) {
        int c = i % channels, slack = c < background->first_channel ? 255 : tolerance;
        background->low[i] = (uint8_t)max_int(background->colour[c] - slack, 0);
        background->high[i] = (uint8_t)min_int(background->colour[c] + slack, 255);
    }
}

/* 0 for a pixel that is within the tolerance, or outside the picture. */
static int difference_at(const Background *background, Point at)
{
    const Shape shape = background->picture->shape;
    if (at.x < 0 || at.x >= shape.width || at.y < 0 || at.y >= shape.height)
        return 0;
    int difference = distance(pixel_at(background->picture, at), background->colour,
                              background->first_channel, shape.channels);
    return difference > background->tolerance ? difference : 0;
}

static bool is_among(const Point *points, int count, Point point)
{
    for (int i = 0; i < count; i++)
        if (points[i].x == point.x && points[i].y == point.y)
            return true;
    return false;
}

/* Whether the pixel differs, and belongs to more than a speck. Following the pixels that touch it
 * keeps a hairline, which a blur or a vote among neighbours would lose with the noise. JPEG's
 * ringing touches the subject, so a faint pixel gets no help from those that lie `inward` of it. */
static bool is_mark(const Background *background, Point start, Point inward)
{
    int weight = difference_at(background, start);
    if (weight == 0 || background->tolerance == 0)
        return weight > 0;
    const bool is_faint = weight <= 2 * background->tolerance;
    Point group[SPECK_WEIGHT] = {start}; /* each weighs more than one tolerance */
    for (int i = 0, count = 1; i < count; i++) {
        for (int k = 0; k < 9; k++) {
            Point next = {group[i].x + k % 3 - 1, group[i].y + k / 3 - 1};
            int difference = difference_at(background, next);
            bool is_inward = (next.x - start.x) * inward.x + (next.y - start.y) * inward.y > 0;
            if (difference == 0 || (is_faint && is_inward) || is_among(group, count, next))
                continue;
            weight += difference;
            if (weight > SPECK_WEIGHT * background->tolerance)
                return true;
            group[count++] = next;
        }
    }
    return false;
}

static bool is_plain(const Background *background, Point start, int length)
{
    const uint8_t *samples = pixel_at(background->picture, start);
    const int count = length * background->picture->shape.channels;
    uint8_t strays = 0;
    for (int i = 0; i < count; i++)
        strays |= (samples[i] < background->low[i]) | (samples[i] > background->high[i]);
    return !strays;
}

/* The first column in row y, and before `end`, that has a mark; or `end`. */
static int first_mark(const Background *background, int y, int end, Point inward)
{
    for (int from = 0; from < end; from += RUN) {
        int to = min_int(from + RUN, end);
        if (is_plain(background, (Point){from, y}, to - from))
            continue;
        for (int x = from; x < to; x++)
            if (is_mark(background, (Point){x, y}, inward))
                return x;
    }
    return end;
}

/* The column after the last mark in row y, if that is beyond `start`; or `start`. */
static int end_of_marks(const Background *background, int y, int start)
{
    for (int to = background->picture->shape.width; to > start; to -= RUN) {
        int from = max_int(to - RUN, start);
        if (is_plain(background, (Point){from, y}, to - from))
            continue;
        for (int x = to - 1; x >= from; x--)
            if (is_mark(background, (Point){x, y}, LEFTWARD))
                return x + 1;
    }
    return start;
}

Rect find_content(const Image *picture, int tolerance)
{
    const int width = picture->shape.width, height = picture->shape.height;
    Background background;
    find_background(picture, tolerance, &background);

    int top = 0, bottom = height, left = width, right = 0;
    while (top < bottom && first_mark(&background, top, width, DOWNWARD) == width)
        top++;
    while (top < bottom && first_mark(&background, bottom - 1, width, UPWARD) == width)
        bottom--;
    for (int y = top; y < bottom; y++) {
        left = first_mark(&background, y, left, RIGHTWARD);
        right = end_of_marks(&background, y, right);
    }
    return left < right ? (Rect){left, top, right - left, bottom - top}
                        : (Rect){0, 0, width, height};
}
