/* Every option, once. The parser, --help, the man page and the completions all read this table. */
#pragma once

#include "core/base.h"

typedef enum {
    OPTION_RECURSIVE,
    OPTION_ALL_FORMATS,
    OPTION_FILES_FROM,
    OPTION_NULL,
    OPTION_EXCLUDE,
    OPTION_SHARD,
    OPTION_TAR,
    OPTION_SRGB,
    OPTION_LABELS,
    OPTION_EXACT,
    OPTION_NO_ORIENT,
    OPTION_ALLOW_TRUNCATED,

    OPTION_OUTPUT,
    OPTION_EACH,
    OPTION_PARENTS,
    OPTION_IN_PLACE,
    OPTION_FORCE,
    OPTION_NO_CLOBBER,
    OPTION_INCREMENTAL,
    OPTION_PRUNE,
    OPTION_SYNC,
    OPTION_CHECK,
    OPTION_DRY_RUN,

    OPTION_FORMAT,
    OPTION_QUALITY,
    OPTION_MAX_BYTES,
    OPTION_LOSSLESS,
    OPTION_SUBSAMPLING,
    OPTION_PROGRESSIVE,
    OPTION_OPTIMIZE,
    OPTION_COMPRESSION,
    OPTION_COLORS,
    OPTION_DENSITY,
    OPTION_KEEP,

    OPTION_BACKEND,
    OPTION_DEVICE,
    OPTION_GPU_MEMORY,
    OPTION_JOBS,
    OPTION_MAX_PIXELS,
    OPTION_MAX_MEMORY,
    OPTION_FAIL_FAST,

    OPTION_LOG,
    OPTION_MEASURE,
    OPTION_STATS,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_LIST_DEVICES,
    OPTION_HELP,
    OPTION_VERSION,

    OPTION_COUNT
} OptionId;

typedef enum {
    VALUE_NONE,
    VALUE_FILE,
    VALUE_DIRECTORY,
    VALUE_TOPIC,
    VALUE_TEXT,
    VALUE_PATTERN,   /* for a file's name */
    VALUE_FIELDS,    /* of archives' members, with commas between */
    VALUE_NUMBER,    /* from `min` to `max` */
    VALUE_PIXELS,    /* a number, with K, M or G for powers of 1000 */
    VALUE_BYTES,     /* a number, with K, M, G or T for powers of 1024 */
    VALUE_FILE_SIZE, /* the same for powers of 1000, unless "iB" follows */
    VALUE_CHOICE,    /* one of `choices` */
    VALUE_CHOICES,   /* several, with commas between */
    VALUE_FORMAT,    /* a list of words of the table of formats, which gives their format_index */
    VALUE_QUALITY,   /* a list of N and FORMAT=N, each from `min` to `max` */
    VALUE_SHARD,
    VALUE_DEVICES,
} ValueType;

/* Beside the KEEP_ flags of the codecs, which never see it. It is no metadata, so `none` allows it.
 */
enum { KEEP_MTIME = 1 << 16 };

typedef struct {
    const char *name; /* NULL after the last */
    unsigned value;
} Choice;

typedef struct {
    const char *heading; /* set on the first option of each group */
    const char *name;
    char letter;
    ValueType type;
    const char *value_name;
    bool value_is_optional;
    bool only_once;     /* where a second would silently undo the first */
    bool adds_up;       /* every time that it is given counts */
    bool changes_bytes; /* so that --incremental has to notice it */
    bool is_common;     /* has a line of its own in the short help */
    unsigned needs;     /* the TAKES_ flag of the formats that heed it; 0 for all */
    uint64_t min, max, fallback;
    const Choice *choices;
    const char *summary; /* half a line, for the help and the completions */
    const char *manual;  /* for the man page, where `backquotes` give bold type */
} Option;

extern const Option option_table[OPTION_COUNT];

/* The words that the option takes, or NULL. Call it before any thread starts. */
const Choice *option_choices(const Option *option);

/* Options that cannot go together. */
typedef struct {
    OptionId first, second;
} Conflict;

extern const Conflict option_conflicts[];
extern const size_t option_conflict_count;
