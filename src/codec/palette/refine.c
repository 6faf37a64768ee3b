/* Lloyd's k-means. A point can be nearer to another centre only if that lies within twice the
 * point's distance from its own, so few centres are tried. */
#include <string.h>

#include "codec/palette/cluster.h"

enum { MAX_ROUNDS = 5 };

typedef struct {
    Position centres[MAX_COLOURS];
    /* The other clusters that each one's points may move to. */
    uint8_t neighbours[MAX_COLOURS][MAX_COLOURS];
    int neighbour_counts[MAX_COLOURS];
} Clusters;

/* Transparent and opaque lie so far beyond translucent that no point leaves its kind. */
static Position spread(Position position)
{
    enum { GAP = 2 * OPAQUE_STEPS };
    int32_t alpha = position.at[3];
    position.at[3] += alpha == 0 ? -GAP : alpha == OPAQUE_STEPS ? GAP : 0;
    return position;
}

static void weigh(const Point *points, int count, Mass *masses)
{
    memset(masses, 0, MAX_COLOURS * sizeof *masses);
    for (int i = 0; i < count; i++)
        mass_add(&masses[points[i].cluster], &points[i]);
}

static void survey(Clusters *clusters, const Point *points, int count, const Mass *masses)
{
    Position *centres = clusters->centres;
    for (int i = 0; i < MAX_COLOURS; i++)
        centres[i] = masses[i].weight ? spread(mass_centre(&masses[i])) : (Position){0};
    uint32_t reaches[MAX_COLOURS] = {0};
    for (const Point *point = points; point < points + count; point++) {
        uint32_t reach = 4 * squared_distance(spread(point->position), centres[point->cluster]);
        if (reach > reaches[point->cluster])
            reaches[point->cluster] = reach;
    }
    for (int i = 0; i < MAX_COLOURS; i++) {
        int found = 0;
        for (int other = 0; reaches[i] && other < MAX_COLOURS; other++)
            if (other != i && masses[other].weight &&
                squared_distance(centres[i], centres[other]) < reaches[i])
                clusters->neighbours[i][found++] = (uint8_t)other;
        clusters->neighbour_counts[i] = found;
    }
}

static uint8_t nearest_cluster(const Clusters *clusters, const Point *point)
{
    Position position = spread(point->position);
    uint8_t nearest = point->cluster;
    uint32_t least = squared_distance(position, clusters->centres[nearest]);
    for (int i = 0; i < clusters->neighbour_counts[point->cluster]; i++) {
        uint8_t other = clusters->neighbours[point->cluster][i];
        uint32_t distance = squared_distance(position, clusters->centres[other]);
        nearest = distance < least ? other : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

void refine_clusters(Point *points, int count, Mass masses[MAX_COLOURS])
{
    Clusters clusters;
    weigh(points, count, masses);
    bool any_moved = true;
    for (int round = 0; round < MAX_ROUNDS && any_moved; round++) {
        survey(&clusters, points, count, masses);
        any_moved = false;
        for (Point *point = points; point < points + count; point++) {
            uint8_t nearest = nearest_cluster(&clusters, point);
            any_moved |= nearest != point->cluster;
            point->cluster = nearest;
        }
        weigh(points, count, masses);
    }
}
