#include "stages/stage.h"

#include <string.h>
#include <strings.h>

#include "core/guess.h"
#include "core/text.h"

#define STAGE(name) extern const Stage name;
#include "stages/list.inc"
#undef STAGE

const Stage *const stage_list[] = {
#define STAGE(name) &(name),
#include "stages/list.inc"
#undef STAGE
    NULL,
};

/* `words` stand between spaces, and may be NULL. */
static bool is_among(const char *words, const char *name, size_t length)
{
    for (const char *at = words; at && *at; at = skip_spaces(at)) {
        size_t word_length = strcspn(at, " ");
        if (word_length == length && strncasecmp(at, name, length) == 0)
            return true;
        at += word_length;
    }
    return false;
}

const Stage *stage_named(const char *name, size_t length)
{
    for (const Stage *const *stage = stage_list; *stage; stage++)
        if (is_word(name, length, (*stage)->name) || is_among((*stage)->aliases, name, length))
            return *stage;
    return NULL;
}

bool stage_unknown(const char *name, size_t length, Error *err)
{
    error_set(err, ERR_USAGE, "unknown stage '%.*s'", shown_length(name, length), name);
    Guess guess = guess_start(name, length);
    for (int i = 0; stage_list[i]; i++) {
        if (is_among(stage_list[i]->synonyms, name, length)) {
            guess.best = stage_list[i]->name;
            break;
        }
        guess_consider(&guess, stage_list[i]->name);
    }
    if (!guess_offer(&guess, err))
        error_hint(err, "--help lists the stages");
    return false;
}

const Stage *stage_find(const char *name, Error *err)
{
    const Stage *stage = stage_named(name, strlen(name));
    if (!stage)
        stage_unknown(name, strlen(name), err);
    return stage;
}

void stage_short_usage(const Stage *stage, char text[STAGE_TEXT_SIZE])
{
    text[0] = '\0';
    text_append(text, STAGE_TEXT_SIZE, "%s", stage->name);
    int open_brackets = 0;
    for (int i = 0; i < stage->param_count && !stage->params[i].keyed; i++) {
        const Param *param = &stage->params[i];
        open_brackets += !param->required;
        text_append(text, STAGE_TEXT_SIZE, "%s%c%s", param->required ? "" : "[", i ? ',' : ':',
                    param->placeholder);
    }
    while (open_brackets-- > 0)
        text_append(text, STAGE_TEXT_SIZE, "]");
}

void stage_usage(const Stage *stage, char text[STAGE_TEXT_SIZE])
{
    stage_short_usage(stage, text);
    for (int i = 0; i < stage->param_count; i++) {
        const Param *param = &stage->params[i];
        if (param->keyed)
            text_append(text, STAGE_TEXT_SIZE, "[,%s=%s]", param->name, param->placeholder);
    }
}

void param_describe(const Param *param, char text[STAGE_TEXT_SIZE])
{
    text[0] = '\0';
    param->type->describe(param, text);
    if (param->fallback)
        text_append(text, STAGE_TEXT_SIZE, "; %s by default", param->fallback);
}

bool stage_always(const void *args)
{
    (void)args;
    return true;
}
