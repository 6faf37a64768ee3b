/* Shows a plan as "decode 960x540 gray (luma, 1/4 size) | resample 512x288 gray". */
#include "planner/plan.h"

static void describe_step(const char *name, Shape shape, FILE *to)
{
    static const char *const layouts[] = {"gray", "gray+alpha", "rgb", "rgba"};
    fprintf(to, "%s %dx%d %s", name, shape.width, shape.height, layouts[shape.channels - 1]);
}

static void describe_decode(const Plan *plan, FILE *to)
{
    const DecodeRequest *request = &plan->decode;
    describe_step("decode", plan->decoded, to);
    int notes = 0;
    if (request->luma)
        fprintf(to, "%sluma", notes++ ? ", " : " (");
    if (request->reduction > 1)
        fprintf(to, "%s1/%d size", notes++ ? ", " : " (", request->reduction);
    if (request->region.x || request->region.y)
        fprintf(to, "%sat +%d+%d", notes++ ? ", " : " (", request->region.x, request->region.y);
    if (notes)
        fputc(')', to);
}

void plan_describe(const Plan *plan, FILE *to)
{
    bool decodes = plan->decoded.channels > 0;
    if (decodes)
        describe_decode(plan, to);
    for (int i = 0; i < plan->op_count; i++) {
        if (decodes || i > 0)
            fputs(" | ", to);
        describe_step(op_name(plan->ops[i].kind), plan->ops[i].out, to);
    }
}
