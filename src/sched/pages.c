#include "sched/pages.h"

#include "sched/analysis.h"
#include "sched/footprint.h"
#include "sched/host.h"
#include "sched/prepare.h"
#include "sched/route.h"
#include "sched/sink.h"

typedef enum { STEP_DONE, STEP_FAILED, STEP_FULL } Step;

/* One output's way through the pages. */
typedef struct {
    Worker *worker;
    Job *job;
    Output *output;

    Job page;
    Output page_output;
    Bytes file; /* as far as it has been written */
    Error err;
} Leafing;

static Step step_of(bool ok)
{
    return ok ? STEP_DONE : STEP_FAILED;
}

static bool is_dry_run(const Worker *worker)
{
    return worker->run->params->mode == MODE_DRY_RUN;
}

static bool is_on_last_page(const Leafing *leafing)
{
    const Page *page = &leafing->page.probe.page;
    return page->index + 1 == page->count;
}

static void turn_to_first_page(Leafing *leafing)
{
    output_forget_plans(&leafing->page_output);
    leafing->page = *leafing->job;
    leafing->page.outputs = &leafing->page_output;
    leafing->page.output_count = leafing->page.pending_count = 1;
    leafing->page.peak = (Footprint){0};
    leafing->page.is_tight = false; /* freeing the encoder would lose the earlier pages */
    leafing->page_output = (Output){.variant = leafing->output->variant,
                                    .is_pending = true,
                                    .measures = leafing->output->measures,
                                    .entry.format = leafing->output->target.format};
}

static Step turn_page(Leafing *leafing)
{
    leafing->page_output.measures.asked = 0;
    Job *page = &leafing->page;
    return step_of(codec_probe_next_page(leafing->worker->codec, &page->probe, &page->warnings,
                                         &leafing->err));
}

/* Buffers keep their size from page to page. The file is held twice while it grows. */
static Step reserve(Leafing *leafing)
{
    Job *page = &leafing->page;
    const Run *run = leafing->worker->run;
    const Output *output = &leafing->page_output;
    Footprint need = output_need(run, page, output);
    size_t *encoder = &need.bytes[FOR_ENCODER + format_index(output->target.format)];
    *encoder = size_add(*encoder, 2 * leafing->file.size);
    page->peak = footprint_union(page->peak, need);
    if (!budget_allows(&run->budget, footprint_total(page->peak), &leafing->err))
        return STEP_FAILED;
    return worker_try_reserve(leafing->worker, batch_need(page)) ? STEP_DONE : STEP_FULL;
}

/* Makes the page's plan whole, and reserves what it needs. */
static Step plan_page(Leafing *leafing)
{
    Worker *worker = leafing->worker;
    Output *output = &leafing->page_output;
    output->findings.count = 0;
    worker->kept.probe = NULL;
    for (;;) {
        output_forget_plans(output);
        Step step = output_plan(worker, &leafing->page, output, &leafing->err) ? reserve(leafing)
                                                                               : STEP_FAILED;
        if (step != STEP_DONE || !output_awaits_analysis(output))
            return step;
        if (!analyse_on_cpu(worker, &leafing->page, output, &leafing->err))
            return STEP_FAILED;
    }
}

/* The first page is the one that the report describes. */
static void hand_over_if_first(Leafing *leafing)
{
    Output *output = leafing->output, *page_output = &leafing->page_output;
    if (leafing->page.probe.page.index > 0)
        return;
    output_forget_plans(output);
    output->plan = page_output->plan;
    output->measures = page_output->measures;
    output->route = route_on_cpu(NULL);
    page_output->plan = NULL;
}

/* Plans pages until one of them changes. */
static Step find_change(Leafing *leafing, bool *changes)
{
    turn_to_first_page(leafing);
    Step step = plan_page(leafing);
    while (step == STEP_DONE && leafing->page_output.plan->keeps_pixels) {
        hand_over_if_first(leafing);
        if (is_on_last_page(leafing)) {
            *changes = false;
            break;
        }
        step = turn_page(leafing) == STEP_DONE ? plan_page(leafing) : STEP_FAILED;
    }
    return step;
}

static Step write_page(Leafing *leafing)
{
    Job *page = &leafing->page;
    Output *output = &leafing->page_output;
    Step step = plan_page(leafing);
    if (step != STEP_DONE)
        return step;
    if (!output_check_loss(leafing->worker, page, output, &leafing->err) ||
        (!is_dry_run(leafing->worker) &&
         !host_add_page(leafing->worker, page, output, &leafing->file, &leafing->err)))
        return STEP_FAILED;
    hand_over_if_first(leafing);
    return STEP_DONE;
}

static Step write_pages(Leafing *leafing)
{
    turn_to_first_page(leafing);
    Step step = write_page(leafing);
    while (step == STEP_DONE && !is_on_last_page(leafing) &&
           job_goes_on(leafing->worker, leafing->job))
        step = turn_page(leafing) == STEP_DONE ? write_page(leafing) : STEP_FAILED;
    return step;
}

static void add_warnings(Warnings *to, const Warnings *more)
{
    for (int i = 0; i < more->count; i++)
        warnings_add(to, "%s", more->messages[i]);
}

static void end_output(Leafing *leafing, Step step, bool changes)
{
    Job *job = leafing->job;
    Output *output = leafing->output;
    if (step == STEP_FAILED) {
        error_prefix(&leafing->err, "page %d", leafing->page.probe.page.index + 1);
        job->warnings.count = min_int(job->warnings.count, leafing->page.warnings.count);
        output_fail(leafing->worker, job, output, &leafing->err);
    } else if (changes) {
        add_warnings(&output->warnings, &leafing->page.warnings);
        add_warnings(&output->warnings, &leafing->page_output.warnings);
        if (is_dry_run(leafing->worker))
            output_finish(leafing->worker, job, output, (Verdict){.status = FILE_OK});
        else
            sink_deliver(leafing->worker, job, output, (FileParts){.body = leafing->file});
    } else {
        job->warnings.count = 0;
        output_finish(leafing->worker, job, output,
                      (Verdict){.status = FILE_SKIPPED, .size.bytes = job->item.input.size});
    }
}

/* The job starts again from its first page. Asking for up to twice as much keeps that rare. */
static Footprint with_room_to_grow(Footprint need, size_t limit)
{
    size_t spare = limit - footprint_total(need);
    for (int purpose = PURPOSE_COUNT - 1; purpose > FOR_FILE; purpose--) {
        size_t more = min_size(need.bytes[purpose], spare);
        need.bytes[purpose] += more;
        spare -= more;
    }
    return need;
}

static bool convert_output(Worker *worker, Job *job, Output *output)
{
    Leafing leafing = {.worker = worker, .job = job, .output = output};
    bool changes = true;
    Step step = output->variant->leaves_unchanged ? find_change(&leafing, &changes) : STEP_DONE;
    if (step == STEP_DONE && changes)
        step = write_pages(&leafing);
    output_forget_plans(&leafing.page_output);
    worker->kept.probe = NULL;
    if (step == STEP_FULL)
        job->peak = with_room_to_grow(leafing.page.peak, worker->run->budget.limit);
    else if (output->is_pending)
        end_output(&leafing, step, changes);
    return step != STEP_FULL;
}

bool pages_convert(Worker *worker, Batch *batch, Job *job)
{
    /* In place, a later page can decide whether the file is replaced, skipped or refused. */
    if (job->probe.page.count <= 1 || (is_dry_run(worker) && !worker->run->params->output.in_place))
        return true;
    for (Output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        if (!output->is_pending || !output_keeps_pages(output))
            continue;
        /* The batch goes first, since this may take long, and its jobs came earlier. */
        if (batch->count > 0 || !convert_output(worker, job, output))
            return false;
    }
    job_find_peak(worker->run, job);
    return true;
}
