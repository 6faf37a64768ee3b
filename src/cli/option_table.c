#include "cli/option_table.h"

#include "codec/formats.h"
#include "sched/sched.h"

static const Choice subsamplings[] = {{"420", SUBSAMPLING_420}, {"444", SUBSAMPLING_444}, {0}};
static const Choice backends[] = {
    {"auto", BACKEND_AUTO}, {"cpu", BACKEND_CPU}, {"cuda", BACKEND_CUDA}, {0}};
static const Choice metadata[] = {{"exif", KEEP_EXIF},
                                  {"xmp", KEEP_XMP},
                                  {"text", KEEP_TEXT},
                                  {"gps", KEEP_GPS},
                                  {"copyright", KEEP_COPYRIGHT},
                                  {"date", KEEP_DATE},
                                  {"mtime", KEEP_MTIME},
                                  {"all", KEEP_ALL},
                                  {"none", 0},
                                  {0}};

static const Choice measures[] = {
    {"mean", MEASURE_MEAN}, {"std", MEASURE_STD}, {"phash", MEASURE_PHASH}, {0}};

/* clang-format off */
const Option option_table[OPTION_COUNT] = {
    [OPTION_RECURSIVE] = {
        .heading = "Inputs",
        .name = "recursive", .letter = 'r', .is_common = true,
        .summary = "walk subdirectories too",
        .manual = "Walk subdirectories too. A walk follows links to files but not to directories, "
                  "and stays out of the output directory."},
    [OPTION_ALL_FORMATS] = {
        .name = "all-formats", .letter = 'a', .is_common = true,
        .summary = "take more than JPEG and PNG from directories",
        .manual = "A directory gives the files with the extension of any format that can be read, "
                  "and not only JPEG's and PNG's. A named or listed file is always read."},
    [OPTION_FILES_FROM] = {
        .name = "files-from", .letter = 'T', .type = VALUE_FILE, .value_name = "FILE",
        .only_once = true,
        .summary = "read the inputs' names from FILE, one a line",
        .manual = "Take inputs from the list in FILE, one a line, beside any operands; `-` is "
                  "standard input. A byte order mark, CRLF and empty lines are accepted."},
    [OPTION_NULL] = {
        .name = "null", .letter = '0',
        .summary = "the list's names end with NUL",
        .manual = "The names in the list of `-T` end with NUL, as `find -print0` writes them."},
    [OPTION_EXCLUDE] = {
        .name = "exclude", .type = VALUE_PATTERN, .value_name = "GLOB", .adds_up = true,
        .summary = "pass over matching names in directories",
        .manual = "A walk passes over the files and directories whose name matches GLOB, as in "
                  "`'*-draft.*'`; with `/` at its end, directories alone. It may be repeated. "
                  "What is named or listed is still taken."},
    [OPTION_SHARD] = {
        .name = "shard", .type = VALUE_SHARD, .value_name = "I/N", .only_once = true,
        .summary = "do part I of N, for a cluster",
        .manual = "Do only the files for which the CRC-32 of the relative path, modulo N, is I-1. "
                  "Shards 1/N to N/N together write what a single run writes."},
    [OPTION_TAR] = {
        .name = "tar", .type = VALUE_FIELDS, .value_name = "FIELDS", .value_is_optional = true,
        .only_once = true,
        .changes_bytes = true,
        .summary = "filter the pictures inside tar archives",
        .manual = "Take each input as a tar archive, and write one of the same name. Members with "
                  "a picture's extension go through the pipeline, or those whose field is in a "
                  "list such as `jpg,seg.png`; all others are copied. As in WebDataset, a member's "
                  "field is what follows the first dot of its name, and neighbours that agree up "
                  "to there are a sample. A picture that fails or is rejected takes its sample "
                  "out."},
    [OPTION_SRGB] = {
        .name = "srgb", .is_common = true,
        .changes_bytes = true,
        .summary = "convert from the colour profile to sRGB",
        .manual = "Convert from the picture's colour space to sRGB before the first stage, and "
                  "write no profile. Adobe RGB in EXIF and PNG's colour chunks count as profiles. "
                  "It costs nothing where the picture is sRGB already."},
    [OPTION_LABELS] = {
        .name = "labels",
        .changes_bytes = true,
        .summary = "samples are class numbers or depths: keep them",
        .manual = "Take samples as class numbers or depths, and keep palette indices, the palette "
                  "and the bit depth, 16 included. Only stages that move pixels are allowed, and "
                  "only lossless outputs. Resizes use `nearest`, and `pad` fills with 0 or with "
                  "`label=N`. The geometry is that of the same pipeline on the photograph."},
    [OPTION_EXACT] = {
        .name = "exact",
        .changes_bytes = true,
        .summary = "take no shortcuts in decoding or converting",
        .manual = "Turn off three shortcuts: taking a JPEG's luma plane as stored when the first "
                  "stage is `gray`; decoding a JPEG at 1/2, 1/4 or 1/8 size when it is about to "
                  "shrink 3.5 times or more with a filter other than `box` or `nearest`; and "
                  "converting to sRGB after a first stage that shrinks less than that."},
    [OPTION_NO_ORIENT] = {
        .name = "no-orient",
        .changes_bytes = true,
        .summary = "ignore the recorded orientation",
        .manual = "Take the pixels as stored, without turning them upright. The crop of an AVIF "
                  "or HEIC is still made."},
    [OPTION_ALLOW_TRUNCATED] = {
        .name = "allow-truncated",
        .changes_bytes = true,
        .summary = "write what can be decoded of a file cut short",
        .manual = "Write what can be decoded of a file that was cut short or damaged, with a "
                  "warning."},

    [OPTION_OUTPUT] = {
        .heading = "Outputs",
        .name = "output", .letter = 'o', .type = VALUE_FILE, .value_name = "PATH",
        .only_once = true, .is_common = true,
        .summary = "a directory, a file, a {name} template or -",
        .manual = "Where to write: a directory, a file, a template, or `-` for standard output. "
                  "It is required unless `--in-place` or `-f none` is given."},
    [OPTION_EACH] = {
        .name = "each", .type = VALUE_TEXT, .value_name = "NAME=VALUES", .adds_up = true,
        .is_common = true,
        .summary = "an output for each {NAME}, as in w=400,800",
        .manual = "Make an output for each of the VALUES, which have commas between, with `{NAME}` "
                  "replaced in the pipeline, in an `@FILE`'s name and text, and in `-o`. Several "
                  "names and the formats of `-f` combine, to at most 256 outputs for an input. "
                  "Each has the bytes of its own single run, but the input is read once."},
    [OPTION_PARENTS] = {
        .name = "parents",
        .summary = "keep listed files' relative paths",
        .manual = "A file that is named or listed keeps its path below the output directory, and "
                  "not its name alone. The path must be relative and free of `..` parts."},
    [OPTION_IN_PLACE] = {
        .name = "in-place", .is_common = true,
        .summary = "replace inputs; fail any that would lose metadata",
        .manual = "Replace each input once, syncing the new file to disk first and keeping its "
                  "mode. A link's target is what changes. Implies `--keep all` unless `--keep` is "
                  "given. A file that would lose bit depth, frames, embedded pictures, "
                  "appended data, or metadata that was to be kept, fails unless `--force` is "
                  "given. One whose stages change no pixel is skipped, unless the pipeline is "
                  "`copy` or an option asks for another encoding or other metadata."},
    [OPTION_FORCE] = {
        .name = "force",
        .summary = "in place, accept losing depth, frames or metadata",
        .manual = "With `--in-place`, replace even a file that loses bit depth, frames, "
                  "embedded pictures, appended data or metadata. Each loss gets a warning."},
    [OPTION_NO_CLOBBER] = {
        .name = "no-clobber", .letter = 'n',
        .summary = "skip inputs whose output exists",
        .manual = "Skip inputs whose output exists, with a warning if it is empty."},
    [OPTION_INCREMENTAL] = {
        .name = "incremental", .type = VALUE_DIRECTORY, .value_name = "DIR",
        .value_is_optional = true, .is_common = true,
        .summary = "skip inputs whose output is up to date",
        .manual = "Skip inputs whose content, pipeline, overlay, options and imgkiln version are "
                  "as when their output was written, if it is still there and unchanged. The "
                  "record is a hidden file for each shard, in DIR or the output directory."},
    [OPTION_PRUNE] = {
        .name = "prune",
        .summary = "delete recorded outputs that are no longer made",
        .manual = "With `--incremental`, delete each output that the record lists, that this "
                  "command no longer names but its `-o` could, and that is unchanged since it was "
                  "written. It spares what the run reads and the older outputs of an input that "
                  "failed, and deletes nothing if no input was found, a directory could not be "
                  "read or the run was stopped. Commands whose `-o` overlap need a record each. "
                  "`--dry-run` and `--check` name what would go."},
    [OPTION_SYNC] = {
        .name = "sync",
        .summary = "put outputs on the disk, against a power cut",
        .manual = "Put each output on the disk before it gets its name, and then the name, new "
                  "directories, the log and the record of `--incremental`. Without it, a power "
                  "cut soon after a run can leave outputs missing or empty."},
    [OPTION_CHECK] = {
        .name = "check",
        .summary = "write nothing; name outputs that would change",
        .manual = "Write no picture, and name each output that is missing or differs from what "
                  "would be written. A PNG, a TIFF or a lossless WebP that is only compressed "
                  "otherwise does not differ."},
    [OPTION_DRY_RUN] = {
        .name = "dry-run", .is_common = true,
        .summary = "write nothing; show each output and its plan",
        .manual = "Write no picture, and print each input, its output and its plan: in order, "
                  "unless `-j` asks for several threads."},

    [OPTION_FORMAT] = {
        .heading = "Encoding",
        .name = "format", .letter = 'f', .type = VALUE_FORMAT, .value_name = "LIST",
        .fallback = FORMAT_COUNT, .is_common = true,
        .summary = "one or more of",
        .manual = "The format to write, which also gives outputs in a directory their extension. "
                  "Several, with commas between, give an output each. Without it, the output's "
                  "extension decides, or else the input's format. "
                  "`none` does all the work but writes no picture, and needs no `-o`."},
    [OPTION_QUALITY] = {
        .name = "quality", .letter = 'q', .type = VALUE_QUALITY, .value_name = "N",
        .min = 1, .max = 100, .is_common = true,
        .changes_bytes = true, .needs = TAKES_QUALITY,
        .summary = "1 to 100, as in 80 or 80,avif=55; JPEG's is 85",
        .manual = "The quality of lossy outputs, from 1 to 100, on each library's own scale. "
                  "Exceptions for single formats may follow, as in `80,avif=55`, or stand alone. "
                  "The defaults look about alike: 85 for JPEG, 90 for WebP and 81 for AVIF."},
    [OPTION_MAX_BYTES] = {
        .name = "max-bytes", .type = VALUE_FILE_SIZE, .value_name = "SIZE",
        .changes_bytes = true,
        .summary = "lower the quality until a file fits, as in 500k",
        .manual = "Give a lossy output the highest quality at which it fits in SIZE, metadata "
                  "included, and never more than `-q`. An output that cannot fit fails, lossless "
                  "ones too. `500k` is 500,000 bytes and `2M` 2,000,000; `KiB` and `MiB` are "
                  "powers of 1024."},
    [OPTION_LOSSLESS] = {
        .name = "lossless",
        .changes_bytes = true, .needs = TAKES_LOSSLESS,
        .summary = "write WebP without loss",
        .manual = "Write WebP that keeps every pixel. It is a usage error if no output can be "
                  "WebP. In place and without `-q`, a lossless WebP stays so by itself."},
    [OPTION_SUBSAMPLING] = {
        .name = "subsampling", .type = VALUE_CHOICE, .value_name = "420|444",
        .choices = subsamplings,
        .changes_bytes = true, .needs = TAKES_SUBSAMPLING,
        .summary = "JPEG and AVIF colour at half or full size",
        .manual = "Store a JPEG's or an AVIF's colour at half or at full resolution. The default "
                  "is 420 below quality 90, and 444 from there."},
    [OPTION_PROGRESSIVE] = {
        .name = "progressive",
        .changes_bytes = true, .needs = TAKES_PROGRESSIVE,
        .summary = "write progressive JPEGs",
        .manual = "Write progressive JPEGs."},
    [OPTION_OPTIMIZE] = {
        .name = "optimize",
        .changes_bytes = true, .needs = TAKES_OPTIMIZE,
        .summary = "write smaller JPEGs with the same pixels",
        .manual = "Fit the Huffman tables to each JPEG, which makes it smaller and changes no "
                  "pixel."},
    [OPTION_COMPRESSION] = {
        .name = "compression", .type = VALUE_NUMBER, .value_name = "N",
        .min = 0, .max = 9,
        .changes_bytes = true, .needs = TAKES_COMPRESSION,
        .summary = "the effort, in all formats but JPEG",
        .manual = "How hard to compress: more takes longer and gives smaller files. It changes no "
                  "pixel of a lossless output. Each format has its own default: 4 for WebP, "
                  "and 1 for PNG, AVIF and TIFF."},
    [OPTION_COLORS] = {
        .name = "colors", .type = VALUE_NUMBER, .value_name = "N", .min = 2, .max = 256,
        .changes_bytes = true, .needs = TAKES_COLORS,
        .summary = "the most colours in a PNG or TIFF",
        .manual = "Give PNG and TIFF outputs at most N colours, alpha included, at the smallest "
                  "depth that holds them. A picture that has no more keeps its pixels. Others are "
                  "quantised, without dithering."},
    [OPTION_DENSITY] = {
        .name = "density", .type = VALUE_NUMBER, .value_name = "DPI", .min = 1, .max = UINT16_MAX,
        .changes_bytes = true,
        .summary = "the dots an inch to record",
        .manual = "Record this many dots an inch, in place of the input's density."},
    [OPTION_KEEP] = {
        .name = "keep", .type = VALUE_CHOICES, .value_name = "LIST", .choices = metadata,
        .only_once = true, .is_common = true,
        .changes_bytes = true,
        .summary = "metadata to keep, as in exif,gps or all",
        .manual = "The metadata to keep, with commas between: `exif`, `xmp`, `text` (IPTC and "
                  "comments) and `gps`; or `all` or `none`, the default. Without `gps` the "
                  "position leaves EXIF and XMP alike; by itself, `gps` keeps the position alone. "
                  "`copyright` keeps the author and the rights alone, and `date` when the picture "
                  "was taken; `all` includes both. `mtime`, which it does not include, gives an "
                  "output its input's time; in place and by itself, it leaves `all` implied. "
                  "What is kept says that the picture is upright, unless `--no-orient` is given, "
                  "and loses its stale thumbnail."},

    [OPTION_BACKEND] = {
        .heading = "Running",
        .name = "backend", .letter = 'b', .type = VALUE_CHOICE, .value_name = "NAME",
        .choices = backends, .fallback = BACKEND_AUTO, .is_common = true,
        .summary = "auto, cpu or cuda; all write the same bytes",
        .manual = "Where to work: `cpu`, `cuda` or `auto`, the default, which brings in the GPU "
                  "when there is one and the work pays for starting it. All write the same bytes."},
    [OPTION_DEVICE] = {
        .name = "device", .type = VALUE_DEVICES, .value_name = "LIST",
        .summary = "the GPUs to use, as in 0,1",
        .manual = "The GPUs to use, by the numbers that `--list-devices` shows, with commas "
                  "between. The default is the first card that is not prohibited, taken or full."},
    [OPTION_GPU_MEMORY] = {
        .name = "gpu-memory", .type = VALUE_BYTES, .value_name = "SIZE",
        .summary = "the most to take of each GPU, as in 1G",
        .manual = "The most memory that pictures may take on each GPU, beside what the driver "
                  "takes for any process. SIZE is written as for `--max-memory`, and is at least "
                  "4M. A picture that needs more is done on the CPU. Without it, a run takes what "
                  "its files need."},
    [OPTION_JOBS] = {
        .name = "jobs", .letter = 'j', .type = VALUE_NUMBER, .value_name = "N",
        .min = 1, .max = 1024,
        .summary = "worker threads, if not one a core",
        .manual = "The number of worker threads. The default is the number of cores that the "
                  "process's affinity and cgroup allow."},
    [OPTION_MAX_PIXELS] = {
        .name = "max-pixels", .type = VALUE_PIXELS, .value_name = "N", .fallback = 500000000,
        .summary = "refuse larger pictures; 500M by default",
        .manual = "Fail a file if it, or any stage's result, has more pixels than this. N may end "
                  "in `K`, `M` or `G`, for powers of 1000. The default is 500M."},
    [OPTION_MAX_MEMORY] = {
        .name = "max-memory", .type = VALUE_BYTES, .value_name = "SIZE",
        .summary = "the memory for pictures, as in 4G",
        .manual = "The memory that pictures may take at once. SIZE may end in `K`, `M`, `G` or "
                  "`T`, for powers of 1024. The default is half of what is available. Large files "
                  "wait their turn, and one that can never fit fails."},
    [OPTION_FAIL_FAST] = {
        .name = "fail-fast",
        .summary = "stop at the first failure",
        .manual = "Stop at the first failure. By default the other files are still done."},

    [OPTION_LOG] = {
        .heading = "Reporting",
        .name = "log", .type = VALUE_FILE, .value_name = "FILE", .only_once = true,
        .is_common = true,
        .summary = "write a line of JSON for each output",
        .manual = "Write a line of JSON for each output to FILE; `-` is standard output."},
    [OPTION_MEASURE] = {
        .name = "measure", .type = VALUE_CHOICES, .value_name = "LIST", .choices = measures,
        .only_once = true,
        .summary = "add to the log: mean,std,phash",
        .manual = "Add these measures of each result to the log, with commas between: `mean` and "
                  "`std` for each channel, from 0 to 255, whose totals over all pixels are also "
                  "printed; and `phash`, the perceptual hash of Python's imagehash package."},
    [OPTION_STATS] = {
        .name = "stats",
        .summary = "show where time and memory went",
        .manual = "At the end, show the time by phase and by operation, the buffers allocated and "
                  "reused, and the peaks of host, pinned and device memory."},
    [OPTION_QUIET] = {
        .name = "quiet",
        .summary = "show no warnings, progress or summary",
        .manual = "Show no warnings, progress bar or summary. Failures are still named."},
    [OPTION_VERBOSE] = {
        .name = "verbose", .letter = 'v',
        .summary = "name each file as it is done",
        .manual = "Name each file as it is done, and say what the run decides about the GPU. With "
                  "`--dry-run`, say where each would be decoded, filtered and encoded if the run "
                  "had a GPU, and why."},
    [OPTION_LIST_DEVICES] = {
        .name = "list-devices",
        .summary = "list the GPUs",
        .manual = "List the GPUs, or say why none can be used, and exit."},
    [OPTION_HELP] = {
        .name = "help", .letter = 'h', .type = VALUE_TOPIC, .value_name = "STAGE",
        .value_is_optional = true,
        .summary = "show help, or explain a stage",
        .manual = "Show a screen of help, or explain one stage, and exit. `--help=stages` lists "
                  "every stage, and `--help=options` every option."},
    [OPTION_VERSION] = {
        .name = "version", .letter = 'V',
        .summary = "show the version",
        .manual = "Show the version and exit."},
};
/* clang-format on */

const Choice *option_choices(const Option *option)
{
    if (option->type != VALUE_FORMAT)
        return option->choices;
    static Choice formats[FORMAT_COUNT * MAX_FORMAT_NAMES + 1];
    Choice *next = formats;
    for (unsigned i = 0; i < FORMAT_COUNT; i++)
        for (const char *const *word = format_list[i]->words; *word; word++)
            *next++ = (Choice){*word, i};
    return formats;
}

const Conflict option_conflicts[] = {
    {OPTION_LABELS, OPTION_SRGB},
    {OPTION_LABELS, OPTION_COLORS},
    {OPTION_LABELS, OPTION_MEASURE},
    {OPTION_IN_PLACE, OPTION_OUTPUT},
    {OPTION_IN_PLACE, OPTION_FORMAT},
    {OPTION_IN_PLACE, OPTION_INCREMENTAL},
    {OPTION_IN_PLACE, OPTION_ALLOW_TRUNCATED},
    {OPTION_IN_PLACE, OPTION_NO_CLOBBER},
    {OPTION_NO_CLOBBER, OPTION_FORCE},
    {OPTION_NO_CLOBBER, OPTION_INCREMENTAL},
    {OPTION_NO_CLOBBER, OPTION_CHECK},
    {OPTION_IN_PLACE, OPTION_EACH},
    {OPTION_CHECK, OPTION_DRY_RUN},
    {OPTION_TAR, OPTION_IN_PLACE},
    {OPTION_TAR, OPTION_EACH},
    {OPTION_QUIET, OPTION_VERBOSE},
};

const size_t option_conflict_count = COUNT(option_conflicts);
