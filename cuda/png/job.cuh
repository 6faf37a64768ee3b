/* What the PNG encoder's passes know of one picture. */
#pragma once

#include "codec/png/block_code.h"
#include "codec/png/survey_rules.h"
#include "encode_work.cuh"
#include "scan.cuh"

struct PngJob {
    Image picture;
    Image rows; /* what the file holds: the picture, or its bits as bytes of gray */
    bool is_bilevel;
    size_t data_size; /* of the filtered rows */
    uint32_t tile_count;
    uint32_t *stream; /* zlib's, with STREAM_WORDS for each tile */
    CodedSpan *span;
    uint32_t *gave_pixels;

    /* These start as zeros, and the passes fill them in this order. */
    uint32_t has_midtones; /* so it is not bilevel after all */
    Survey survey;
    unsigned long long byte_sum, weighted_sum; /* for Adler-32 */
    size_t stream_size;
};

constexpr size_t STREAM_WORDS =
    (TILE_SIZE + TILE_SIZE / QUICK_GROWTH + QUICK_OVERHEAD) / sizeof(uint32_t);

DEVICE SurveyVerdict verdict_on(const PngJob &job)
{
    SurveyVerdict verdict = survey_verdict(&job.survey, job.data_size, job.is_bilevel);
    verdict.is_quick = verdict.is_quick && !job.has_midtones;
    return verdict;
}

/* Cuts each picture into `tiles_of(job)` tiles. False: no room. */
template <class TilesOf>
bool map_png_tiles(Recorder *recorder, const PngJob *jobs, int count, TileMap *map,
                   TilesOf tiles_of)
{
    uint32_t counts[LANE_MAX_TASKS] = {};
    for (int i = 0; i < count; i++)
        counts[i] = static_cast<uint32_t>(tiles_of(jobs[i]));
    return recorder_map_tiles(recorder, counts, count, map);
}

/* The passes, in their order. False: no room. */
bool png_bits_record(Recorder *recorder, Staged<PngJob> jobs, int count);
bool png_survey_record(Recorder *recorder, Staged<PngJob> jobs, int count);
bool png_deflate_record(Recorder *recorder, Staged<PngJob> jobs, int count);
bool png_chunks_record(Recorder *recorder, Staged<PngJob> jobs, int count, const CodedRun &run);
