#include "cli/settings.h"

#include <endian.h>
#include <string.h>

#include "core/hash.h"

PipelineParams settings_for_pipeline(const Options *options)
{
    return (PipelineParams){
        .exact = option_given(options, OPTION_EXACT),
        .to_srgb = option_given(options, OPTION_SRGB),
        .labels = option_given(options, OPTION_LABELS),
        .max_pixels = option_number(options, OPTION_MAX_PIXELS),
    };
}

FileListParams settings_for_files(const Options *options)
{
    const OptionValue *shard = &options->values[OPTION_SHARD];
    return (FileListParams){
        .operands = options->operands + 1,
        .operand_count = options->operand_count - 1,
        .list_path = option_text(options, OPTION_FILES_FROM),
        .null_separated = option_given(options, OPTION_NULL),
        .recursive = option_given(options, OPTION_RECURSIVE),
        .all_formats = option_given(options, OPTION_ALL_FORMATS),
        .archives = option_given(options, OPTION_TAR),
        .excluded = option_texts(options, OPTION_EXCLUDE).at,
        .excluded_count = option_texts(options, OPTION_EXCLUDE).count,
        .parents = option_given(options, OPTION_PARENTS),
        .output = option_text(options, OPTION_OUTPUT),
        .in_place = option_given(options, OPTION_IN_PLACE),
        .sets_outputs_aside =
            option_given(options, OPTION_NO_CLOBBER) || option_given(options, OPTION_INCREMENTAL),
        .read_only = option_given(options, OPTION_CHECK) || option_given(options, OPTION_DRY_RUN),
        .shard_index = shard->given ? (uint32_t)shard->list[0] : 1,
        .shard_count = shard->given ? (uint32_t)shard->list[1] : 1,
        .log_path = option_text(options, OPTION_LOG),
    };
}

static ReadOptions read_options(const Options *options)
{
    bool in_place = option_given(options, OPTION_IN_PLACE);
    return (ReadOptions){
        .max_pixels = option_number(options, OPTION_MAX_PIXELS),
        .to_srgb = option_given(options, OPTION_SRGB),
        .ignore_orientation = option_given(options, OPTION_NO_ORIENT),
        .allow_truncated = option_given(options, OPTION_ALLOW_TRUNCATED),
        .keeps_samples = option_given(options, OPTION_LABELS),
        .find_loss = in_place && !option_given(options, OPTION_FORCE),
    };
}

/* In place, asking only for the file's time is no wish to lose its metadata. */
static unsigned metadata_to_keep(const Options *options)
{
    const char *asked = option_text(options, OPTION_KEEP);
    if (option_given(options, OPTION_IN_PLACE) && (!asked || strcasecmp(asked, "mtime") == 0))
        return KEEP_ALL;
    return (unsigned)option_number(options, OPTION_KEEP) & ~(unsigned)KEEP_MTIME;
}

/* 0 if -q says nothing of the format. */
static int quality_asked(const Options *options, const ImageFormat *format)
{
    const OptionValue *quality = &options->values[OPTION_QUALITY];
    int exception = quality->exceptions[format_index(format)];
    return exception ? exception : (int)quality->number;
}

static WriteOptions write_options(const Options *options, const ImageFormat *format)
{
    int quality = quality_asked(options, format);
    return (WriteOptions){
        .quality = quality ? quality : format->default_quality,
        .lossless = option_given(options, OPTION_LOSSLESS) && (format->takes & TAKES_LOSSLESS),
        .stays_lossless = option_given(options, OPTION_IN_PLACE) && !quality,
        .subsampling = (Subsampling)option_number(options, OPTION_SUBSAMPLING),
        .progressive = option_given(options, OPTION_PROGRESSIVE),
        .optimize = option_given(options, OPTION_OPTIMIZE),
        .compression = option_given(options, OPTION_COMPRESSION)
                           ? (int)option_number(options, OPTION_COMPRESSION)
                           : format->default_compression,
        .colors = (int)option_number(options, OPTION_COLORS),
        .density = (int)option_number(options, OPTION_DENSITY),
        .keep = metadata_to_keep(options),
        .in_place = option_given(options, OPTION_IN_PLACE),
    };
}

/* Whether an option asks for another encoding or other metadata than a file has. */
static bool asks_for_rewriting(const Options *options)
{
    static const OptionId encoding[] = {OPTION_QUALITY,  OPTION_SUBSAMPLING, OPTION_PROGRESSIVE,
                                        OPTION_OPTIMIZE, OPTION_COMPRESSION, OPTION_DENSITY,
                                        OPTION_LOSSLESS, OPTION_COLORS,      OPTION_MAX_BYTES};
    for (size_t i = 0; i < COUNT(encoding); i++)
        if (option_given(options, encoding[i]))
            return true;
    return (metadata_to_keep(options) & KEEP_ALL) != KEEP_ALL;
}

Variant settings_for_variant(const Options *options, Pipeline *pipeline)
{
    Variant variant = {
        .pipeline = pipeline,
        .max_bytes = option_number(options, OPTION_MAX_BYTES),
        .leaves_unchanged = option_given(options, OPTION_IN_PLACE) && !pipeline_is_copy(pipeline) &&
                            !asks_for_rewriting(options),
    };
    for (int i = 0; i < FORMAT_COUNT; i++)
        variant.write[i] = write_options(options, format_list[i]);
    return variant;
}

void settings_keep_palette(const Options *options, const Pipeline *pipeline, ReadOptions *read)
{
    read->keeps_palette =
        option_given(options, OPTION_IN_PLACE) && !option_given(options, OPTION_COLORS);
    read->needs_colours = option_given(options, OPTION_SRGB) ||
                          option_given(options, OPTION_MEASURE) ||
                          !pipeline_takes_indices(pipeline, &read->painted);
}

static RunMode run_mode(const Options *options)
{
    if (option_given(options, OPTION_CHECK))
        return MODE_CHECK;
    return option_given(options, OPTION_DRY_RUN) ? MODE_DRY_RUN : MODE_WRITE;
}

RunParams settings_for_run(const Options *options)
{
    const OptionValue *devices = &options->values[OPTION_DEVICE];
    RunParams run = {
        .read = read_options(options),
        .output.in_place = option_given(options, OPTION_IN_PLACE),
        .output.no_clobber = option_given(options, OPTION_NO_CLOBBER),
        .output.keeps_mtime = option_number(options, OPTION_KEEP) & KEEP_MTIME,
        .output.sync = option_given(options, OPTION_SYNC),
        .mode = run_mode(options),
        .archives = option_given(options, OPTION_TAR),
        .archive_fields = option_text(options, OPTION_TAR),
        .measures = (unsigned)option_number(options, OPTION_MEASURE),
        .force = option_given(options, OPTION_FORCE),
        .fail_fast = option_given(options, OPTION_FAIL_FAST),
        .timed = option_given(options, OPTION_STATS),
        .backend = (Backend)option_number(options, OPTION_BACKEND),
        .device_count = devices->given ? devices->list_count : 1,
        .any_device = !devices->given,
        .gpu_memory = option_number(options, OPTION_GPU_MEMORY),
        .jobs = (int)option_number(options, OPTION_JOBS),
        .max_memory = option_number(options, OPTION_MAX_MEMORY),
    };
    memcpy(run.devices, devices->list, sizeof run.devices);
    return run;
}

/* The format itself if it takes the option, and otherwise the first in the list that does. */
static const ImageFormat *format_that_takes(const ImageFormat *format, unsigned option)
{
    for (int i = 0; !(format->takes & option); i++)
        format = format_list[i];
    return format;
}

/* Covers all that an output's bytes depend on, but for its input. `format` is NULL where that is
 * not known until the input is read. */
static uint64_t recipe_hash(const Options *options, const Pipeline *pipeline,
                            const ImageFormat *format)
{
    uint64_t values[OPTION_COUNT + 2 * FORMAT_COUNT] = {0};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].changes_bytes && id != OPTION_QUALITY && id != OPTION_COMPRESSION)
            values[id] = htole64(option_number(options, id));
    /* These two count as they come out, however they were spelt, so that -q avif=50 leaves the
     * other formats alone. A format that has no use for one counts another's. */
    for (int i = 0; i < FORMAT_COUNT; i++) {
        const ImageFormat *own = format ? format : format_list[i];
        const ImageFormat *lossy = format_that_takes(own, TAKES_QUALITY);
        const ImageFormat *packed = format_that_takes(own, TAKES_COMPRESSION);
        values[OPTION_COUNT + 2 * i] = htole64((uint64_t)write_options(options, lossy).quality);
        values[OPTION_COUNT + 2 * i + 1] =
            htole64((uint64_t)write_options(options, packed).compression);
    }
    uint64_t seed =
        hash_bytes(IMGKILN_VERSION, sizeof IMGKILN_VERSION, pipeline_fingerprint(pipeline));
    return hash_bytes(values, sizeof values, seed);
}

Recipes settings_recipes(const Options *options, const Pipeline *pipeline)
{
    Recipes recipes;
    for (int i = 0; i <= FORMAT_COUNT; i++)
        recipes.of_format[i] = recipe_hash(options, pipeline, format_list[i]);
    return recipes;
}

RecordParams settings_for_record(const Options *options, const RunParams *run)
{
    FileListParams files = settings_for_files(options);
    return (RecordParams){
        .directory = option_text(options, OPTION_INCREMENTAL),
        .shard_index = files.shard_index,
        .shard_count = files.shard_count,
        .keeps_mtime = run->output.keeps_mtime,
        .read_only = run->mode != MODE_WRITE,
        .sync = run->output.sync,
    };
}
