#include "cpu/pass.h"

Span pass_reach(const Pass *pass, Span rows)
{
    if (pass->needs_whole)
        return (Span){0, pass->in.height};
    if (pass->reach)
        return pass->reach(pass, rows);
    return (Span){clamp_int(rows.first - pass->halo, 0, pass->in.height),
                  clamp_int(rows.end + pass->halo, 0, pass->in.height)};
}
