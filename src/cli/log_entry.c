#include "cli/log_entry.h"

#include <inttypes.h>

#include "cli/escape.h"
#include "cli/totals.h"
#include "codec/formats.h"
#include "core/bytes.h"
#include "core/utf8.h"

static void put_text_field(const char *key, const char *value, FILE *to)
{
    fprintf(to, ",\"%s\":", key);
    put_json_string(value, to);
}

/* 0 stands for a number that is not known. */
static void put_number_field(const char *key, size_t value, FILE *to)
{
    if (value)
        fprintf(to, ",\"%s\":%zu", key, value);
    else
        fprintf(to, ",\"%s\":null", key);
}

static void put_exact_name(const char *key, const char *name, FILE *to)
{
    if (!name || is_utf8(bytes_of_text(name)))
        return;
    fprintf(to, ",\"%s\":\"", key);
    put_base64(name, to);
    fputc('"', to);
}

static void put_warnings(const Warnings *warnings, FILE *to)
{
    fputs(",\"warnings\":[", to);
    for (int i = 0; warnings && i < warnings->count; i++) {
        if (i)
            fputc(',', to);
        put_json_string(warnings->messages[i], to);
    }
    fputc(']', to);
}

static void put_each(const Bindings *each, FILE *to)
{
    fputs(",\"each\":{", to);
    for (int i = 0; each && i < each->count; i++) {
        fprintf(to, "%s\"%s\":", i ? "," : "", each->at[i].name);
        put_json_string(each->at[i].value, to);
    }
    fputc('}', to);
}

static void put_members(const FileReport *report, FILE *to)
{
    if (!report->member && !report->is_archive)
        return;
    put_text_field("member", report->member, to);
    put_exact_name("member_base64", report->member, to);
    put_text_field("output_member", report->output_member, to);
    put_exact_name("output_member_base64", report->output_member, to);
}

static void put_transform(const Plan *plan, FILE *to)
{
    if (!plan) {
        fputs(",\"transform\":null", to);
        return;
    }
    Transform map = plan->transform;
    fprintf(to, ",\"transform\":[%.15g,%.15g,%.15g,%.15g,%.15g,%.15g]", map.a, map.b, map.c, map.d,
            map.e, map.f);
}

static void put_channels(const char *key, const Measures *measures, double (*measure)(Moments),
                         FILE *to)
{
    fprintf(to, ",\"%s\":", key);
    for (int c = 0; measures && c < measures->shape.channels; c++)
        fprintf(to, "%c%.4f", c ? ',' : '[', measure(moments_of(measures, c)));
    fputs(measures ? "]" : "null", to);
}

static void put_measures(const FileReport *report, FILE *to)
{
    unsigned asked = report->measures ? report->measures->asked : 0;
    const Measures *measures = report_measures(report);
    if (asked & MEASURE_MEAN)
        put_channels("mean", measures, moments_mean, to);
    if (asked & MEASURE_STD)
        put_channels("std", measures, moments_std, to);
    if ((asked & MEASURE_PHASH) && measures)
        fprintf(to, ",\"phash\":\"%016" PRIx64 "\"", measures->phash);
    else if (asked & MEASURE_PHASH)
        put_text_field("phash", NULL, to);
}

static const char *processor(const FileReport *report, bool on_gpu)
{
    if (!report->was_made)
        return NULL;
    return on_gpu ? "cuda" : "cpu";
}

void log_entry_put(const FileReport *report, FILE *to)
{
    static const char *const status_names[FILE_STATUS_COUNT] = {
        [FILE_OK] = "ok",           [FILE_SKIPPED] = "skipped",   [FILE_FAILED] = "failed",
        [FILE_DIFFERS] = "differs", [FILE_REJECTED] = "rejected", [FILE_PRUNED] = "pruned",
    };
    Route route = report->route ? *report->route : (Route){0};
    const ImageFormat *source = report->source_format;
    bool is_encoded = report->format != &format_none;

    fputs("{\"input\":", to);
    put_json_string(report->input, to);
    put_exact_name("input_base64", report->input, to);
    put_text_field("output", report->output && *report->output ? report->output : NULL, to);
    put_exact_name("output_base64", report->output, to);
    put_members(report, to);
    put_each(report->each, to);
    put_text_field("format", report->format ? report->format->words[0] : NULL, to);
    put_text_field("status", status_names[report->status], to);
    put_text_field("error", report->error, to);
    put_warnings(report->warnings, to);
    put_number_field("width", report->size.width, to);
    put_number_field("height", report->size.height, to);
    put_number_field("bytes", report->size.bytes, to);
    put_text_field("source_format", source ? source->suffixes[0] + 1 : NULL, to);
    put_number_field("source_width", (size_t)report->source.width, to);
    put_number_field("source_height", (size_t)report->source.height, to);
    put_number_field("orientation", (size_t)report->orientation, to);
    put_transform(report->plan, to);
    put_measures(report, to);
    put_text_field("backend", processor(report, route.filters_on_gpu), to);
    put_text_field("decoder", processor(report, route.decodes_on_gpu), to);
    put_text_field("encoder", is_encoded ? processor(report, route_encodes_on_gpu(&route)) : NULL,
                   to);
    fputs("}\n", to);
}
