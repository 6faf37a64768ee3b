#include "draw_script.h"

enum { LAST = 63, MAX_LOW_BIT = 3 };

/* A script in the making. */
typedef struct {
    Script script;
    int low_bits[3][LAST + 1]; /* that each coefficient has reached; -1 before its first scan */
} Draft;

static bool is_complete(const Draft *draft, int components)
{
    for (int c = 0; c < components; c++)
        for (int k = 0; k <= LAST; k++)
            if (draft->low_bits[c][k] != 0)
                return false;
    return true;
}

/* Widens a scan of one coefficient over neighbours that have got as far, mostly all the way. */
static void widen(Rng *rng, const Draft *draft, int components, ScriptScan *scan)
{
    const int *own = draft->low_bits[scan->first_component];
    int reached = own[scan->first];
    if (scan->first == 0) {
        for (int c = scan->first_component + 1; c < components; c++, scan->component_count++)
            if (draft->low_bits[c][0] != reached || draw_one_in(rng, 5))
                return;
        return;
    }
    while (scan->first > 1 && own[scan->first - 1] == reached)
        scan->first--;
    int limit = draw_one_in(rng, 3) ? draw_int(rng, 1, draw_one_in(rng, 2) ? 8 : LAST) : LAST;
    for (scan->last = scan->first; scan->last < limit && own[scan->last + 1] == reached;)
        scan->last++;
}

static void try_adding_scan(Rng *rng, Draft *draft, int components)
{
    int component = draw_int(rng, 0, components - 1);
    const int *own = draft->low_bits[component];
    int k = own[0] < 0 || draw_one_in(rng, 4) ? 0 : draw_int(rng, 1, LAST);
    if (own[k] == 0)
        return;
    ScriptScan scan = {component, 1, k, k, max_int(own[k], 0), own[k] - 1};
    if (own[k] < 0)
        scan.low_bit = draw_int(rng, 0, draw_one_in(rng, 4) ? MAX_LOW_BIT : MAX_LOW_BIT - 1);
    widen(rng, draft, components, &scan);
    for (int c = component; c < component + scan.component_count; c++)
        for (k = scan.first; k <= scan.last; k++)
            draft->low_bits[c][k] = scan.low_bit;
    draft->script.scans[draft->script.count++] = scan;
}

Script draw_script(Rng *rng, int components)
{
    Draft draft;
    do {
        draft.script.count = 0;
        for (int c = 0; c < components; c++)
            for (int k = 0; k <= LAST; k++)
                draft.low_bits[c][k] = -1;
        while (draft.script.count < MAX_PROGRESSIVE_SCANS && !is_complete(&draft, components))
            try_adding_scan(rng, &draft, components);
    } while (!is_complete(&draft, components));
    return draft.script;
}
