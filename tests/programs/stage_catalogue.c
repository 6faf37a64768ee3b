/* Prints the stages' own descriptions, a line for each stage and then for each of its parameters,
 * with tabs between the fields:
 *
 *     stage  NAME  IS_SOURCE  EXAMPLE
 *     param  NAME  TYPE  IS_REQUIRED  MIN  MAX  CHOICE... */
#include <stdio.h>

#include "stages/gravity.h"
#include "stages/params.h"

static const char *type_name(const ParamType *type)
{
    static const struct {
        const ParamType *type;
        const char *name;
    } common[] = {
        {&param_integer, "integer"}, {&param_odd, "odd"},        {&param_real, "real"},
        {&param_percent, "real"},    {&param_choice, "choice"},  {&param_colour, "colour"},
        {&param_file, "file"},       {&param_size, "size"},      {&param_bounds, "size"},
        {&param_scale, "size"},      {&param_region, "region"},  {&param_ratio, "ratio"},
        {&param_compass, "choice"},  {&param_gravity, "choice"}, {&param_focus, "choice"},
    };
    for (size_t i = 0; i < COUNT(common); i++)
        if (common[i].type == type)
            return common[i].name;
    return "own";
}

static void print_param(const Param *param)
{
    printf("param\t%s\t%s\t%d\t%g\t%g", param->name, type_name(param->type), param->required,
           param->min, param->max);
    for (int i = 0; param->choices && param->choices[i]; i++)
        printf("\t%s", param->choices[i]);
    printf("\n");
}

int main(void)
{
    for (int i = 0; stage_list[i]; i++) {
        const Stage *stage = stage_list[i];
        printf("stage\t%s\t%d\t%s\n", stage->name, stage->is_source, stage->example);
        for (int k = 0; k < stage->param_count; k++)
            print_param(&stage->params[k]);
    }
    return 0;
}
