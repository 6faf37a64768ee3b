#include <stdio.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/help.h"
#include "cli/operands.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "cli/usage.h"
#include "files/input.h"

/* Present only in a build with LeakSanitizer, whose own check _exit would skip. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __lsan_do_leak_check(void) __attribute__((weak));

static bool list_devices(Error *err)
{
    GpuInfo infos[MAX_GPUS];
    int count;
    if (!gpu_list(infos, &count, err))
        return false;
    for (int i = 0; i < count; i++)
        printf("%d: %s, compute capability %d.%d, %.1f GiB\n", i, infos[i].name, infos[i].major,
               infos[i].minor, (double)infos[i].memory / (1 << 30));
    return true;
}

/* "--help blur" means what "--help=blur" does. */
static const char *help_topic(const Options *options)
{
    const char *topic = option_text(options, OPTION_HELP);
    if (!topic && options->operand_count == 1 && help_has_topic(options->operands[0]))
        return options->operands[0];
    return topic;
}

static Status finish_answer(bool ok, Error *err)
{
    return ok && console_flush_output(err) ? STATUS_OK : run_refuse(err);
}

static Status refuse_command(const Error *err)
{
    Status status = run_refuse(err);
    console_detail("usage: imgkiln [OPTION]... PIPELINE INPUT...  (--help has examples)");
    return status;
}

static Status obey(Options *options, int argc, char **argv)
{
    Error err;
    if (!console_init(&err))
        return run_refuse(&err);
    if (!options_parse(options, argc, argv, &err))
        return refuse_command(&err);

    if (option_given(options, OPTION_HELP))
        return finish_answer(help_print(help_topic(options), &err), &err);
    if (option_given(options, OPTION_VERSION)) {
        puts("imgkiln " IMGKILN_VERSION);
        return finish_answer(true, &err);
    }
    if (option_given(options, OPTION_LIST_DEVICES))
        return finish_answer(list_devices(&err), &err);

    operands_imply_copy(options);
    if (!usage_check_options(options, &err))
        return refuse_command(&err);
    return run_command(options);
}

int main(int argc, char **argv)
{
    input_reserve_descriptors();
    gpu_prepare();
    signals_ignore(SIGXFSZ);
    Options options = {0};
    Status status = obey(&options, argc, argv);
    options_free(&options);

    signals_yield();
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    /* All is flushed. CUDA's exit handlers would only take time, or wait for a start-up that the
     * run no longer needs. */
    _exit((int)status);
}
