/* The first clusters, in Wu's manner: of all cuts of a box across an axis, the one that lowers the
 * squared error most is made, until there are enough boxes. */
#include "codec/palette/cluster.h"

enum { LEVELS = 256, ALPHA = 3 };

typedef struct {
    Point *points;
    int count;
    /* Its best cut, which parts the levels up to `level` from the others. */
    int axis, level;
    uint64_t gain; /* 0 if it cannot be cut */
} Box;

static int level_of(const Point *point, int axis)
{
    return point->position.at[axis] / STEPS_PER_LEVEL;
}

static void mass_join(Mass *mass, const Mass *more)
{
    mass->weight += more->weight;
    for (int i = 0; i < 4; i++)
        mass->sums[i] += more->sums[i];
}

/* In proportion to the fall in squared error, when `part` is cut off `whole`. */
static uint64_t gain_of(const Mass *part, Mass whole)
{
    enum { PRECISION = 16 };
    Mass rest = {.weight = whole.weight - part->weight};
    for (int i = 0; i < 4; i++)
        rest.sums[i] = whole.sums[i] - part->sums[i];
    return PRECISION * part->weight * rest.weight / whole.weight *
           squared_distance(mass_centre(part), mass_centre(&rest));
}

static void try_axis(Box *box, int axis)
{
    Mass levels[LEVELS] = {0}, whole = {0}, below = {0};
    for (int i = 0; i < box->count; i++)
        mass_add(&levels[level_of(&box->points[i], axis)], &box->points[i]);
    for (int level = 0; level < LEVELS; level++)
        mass_join(&whole, &levels[level]);
    for (int level = 0; below.weight + levels[level].weight < whole.weight; level++) {
        if (!levels[level].weight)
            continue;
        mass_join(&below, &levels[level]);
        bool parts_kinds = axis == ALPHA &&
                           (level == 0 || whole.weight - below.weight == levels[LEVELS - 1].weight);
        uint64_t gain = gain_of(&below, whole) | (uint64_t)parts_kinds << 63;
        if (gain > box->gain)
            *box = (Box){box->points, box->count, axis, level, gain};
    }
}

static Box box_of(Point *points, int count)
{
    Box box = {.points = points, .count = count};
    for (int axis = 0; axis < 4; axis++)
        try_axis(&box, axis);
    return box;
}

/* Leaves the lower part in `box`, and returns the upper. */
static Box cut(Box *box)
{
    Point *points = box->points;
    int count = box->count, lower = 0;
    for (int i = 0; i < count; i++) {
        Point point = points[i];
        if (level_of(&point, box->axis) <= box->level) {
            points[i] = points[lower];
            points[lower++] = point;
        }
    }
    *box = box_of(points, lower);
    return box_of(points + lower, count - lower);
}

void split_points(Point *points, int count, int wanted)
{
    Box boxes[MAX_COLOURS] = {box_of(points, count)};
    int box_count = 1;
    while (box_count < wanted) {
        Box *best = boxes;
        for (Box *box = boxes; box < boxes + box_count; box++)
            best = box->gain > best->gain ? box : best;
        if (!best->gain)
            break;
        boxes[box_count++] = cut(best);
    }
    for (int box = 0; box < box_count; box++)
        for (int i = 0; i < boxes[box].count; i++)
            boxes[box].points[i].cluster = (uint8_t)box;
}
