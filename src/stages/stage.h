/* A stage describes itself, and plans the ops that do its work. The parser, the help, the manual
 * and the completions all read these descriptions.
 *
 * To add one, write src/stages/NAME.c (median.c is a short model) and name it in list.inc. */
#pragma once

#include "core/error.h"
#include "stages/finding.h"

typedef struct Param Param;
typedef struct Planner Planner; /* planner/planner.h */
typedef struct Setup Setup;     /* stages/setup.h */

/* Room for any usage line, or any description of a value. */
enum { STAGE_TEXT_SIZE = 256 };

enum { MAX_PARAMS = 8 };

/* How one kind of value is read. stages/params.h has the common kinds. */
typedef struct {
    /* `text` is trimmed and unquoted. The message follows the value's key: "must be odd, got 4". */
    bool (*parse)(const Param *param, const char *text, void *value, Error *err);
    /* Adds to a text of STAGE_TEXT_SIZE something like "an odd number from 3 to 15". */
    void (*describe)(const Param *param, char *text);
    size_t size; /* of the value, for the fingerprint; 0 leaves it out */
} ParamType;

struct Param {
    const char *name;        /* its key */
    const char *alias;       /* another key that is accepted, or NULL */
    const char *placeholder; /* stands for it in the usage line: "SIGMA", "WxH" */
    const ParamType *type;
    size_t at;                  /* where the value goes in the stage's arguments */
    double min, max;            /* for numbers */
    const char *const *choices; /* the words that it takes, ended by NULL; or NULL */
    bool required;
    bool keyed;           /* can only be given as key=value */
    const char *fallback; /* the default, as a user would write it; with NULL it stays zeros */
    const char *label_fallback; /* the default under --labels, if that differs */
    const char *help;           /* a phrase */
};

typedef struct {
    const char *name;
    const char *aliases;     /* other spellings that are accepted, between spaces; or NULL */
    const char *summary;     /* a phrase of up to 56 characters */
    const char *description; /* one paragraph of plain ASCII, not wrapped */
    const char *example;     /* a whole pipeline */
    const char *synonyms;    /* what other tools call it, between spaces; or NULL */
    const Param *params;
    int param_count;
    size_t args_size;
    bool is_source; /* makes its own picture, so it stands first */
    /* It brings colours of its own, so its plan depends on the picture's colour space. A stage that
     * takes a colour as a value need not say so. */
    bool draws;
    bool takes_indices; /* it does more than move pixels, but can heed planner->palette */

    /* Optional. Checks the values together, and does once what every plan would repeat. */
    bool (*prepare)(void *args, Setup *setup, Error *err);
    /* Optional. Looks at the picture as the stages before have left it, in integers, and fills in
     * a finding that starts as zeros. `plan` then has that as planner->finding. */
    bool (*analyse)(const void *args, const Image *picture, Finding *finding, Error *err);
    /* Adds the ops for the planner's current shape. Many threads call it at once. */
    bool (*plan)(const void *args, Planner *planner);
    /* Optional. Whether, with these values, every pixel of its result is a copy or a label. */
    bool (*only_moves_pixels)(const void *args);
    /* Optional. Frees what `prepare` took, even if it failed. */
    void (*release)(void *args);
} Stage;

/* Sets a Stage's three members that describe its arguments. */
#define STAGE_PARAMS(list, Args)                                                                   \
    .params = (list), .param_count = COUNT(list), .args_size = sizeof(Args)

/* For `only_moves_pixels`, where the values make no difference. */
bool stage_always(const void *args);

/* Every stage, in the manual's order, ended by NULL. */
extern const Stage *const stage_list[];

/* The pipeline treats these specially. */
extern const Stage stage_copy, stage_gray, stage_require;

/* Ignores letter case. NULL if there is none. */
const Stage *stage_named(const char *name, size_t length);
/* Says that there is no such stage, and which one was probably meant. Returns false. */
bool stage_unknown(const char *name, size_t length, Error *err);
/* The two together. */
const Stage *stage_find(const char *name, Error *err);

/* "box:SIZE[,axis=xy|x|y][,border=reflect|clamp]" */
void stage_usage(const Stage *stage, char text[STAGE_TEXT_SIZE]);
/* The same without the keyed values, for lists: "box:SIZE" */
void stage_short_usage(const Stage *stage, char text[STAGE_TEXT_SIZE]);
/* What a value may be, and its default: "a number from 0 to 10; 1 by default" */
void param_describe(const Param *param, char text[STAGE_TEXT_SIZE]);
