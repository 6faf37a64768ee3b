/* Surveys pictures by the rules of survey_rules.h, with a thread block for each sample. */
#include "png/tile.cuh"

namespace {

constexpr int THREADS = SAMPLE_SIZE / PIECE_SIZE;

struct SurveyParams {
    PngJob *jobs;
    TileMap map;
};

/* A sample with one filter. */
struct Trial {
    SharedTile<THREADS, PIECE_SIZE> tile; /* without padding, since the search crosses pieces */
    uint32_t counts[SYMBOL_COUNT];
    uint16_t costs[SYMBOL_COUNT];
    uint32_t firsts[1 << GRAM_HASH_BITS];
};

DEVICE uint32_t block_sum(uint32_t value)
{
    return block_scan<THREADS>(value).total;
}

/* What the quick coder would make of a sample. */
struct Tally {
    uint32_t symbols, cost;
};

DEVICE Tally run_trial(const PngJob &job, uint32_t sample, RowFilter filter, Trial &trial)
{
    int size = sample_size(job.data_size);
    for (int at = 0; at < size; at += STRIP_SIZE)
        filter_into(trial.tile, at, job.rows, filter,
                    strip_start(job.data_size, sample, at / STRIP_SIZE),
                    min_int(size - at, STRIP_SIZE));
    parse_tile(trial.tile, size);
    count_symbols(trial.tile, size, true, trial.counts);

    uint32_t count = 0, cost = 0;
    for (auto symbol = static_cast<int>(threadIdx.x); symbol < SYMBOL_COUNT; symbol += THREADS)
        count += trial.counts[symbol];
    uint32_t total = block_sum(count);
    for (auto symbol = static_cast<int>(threadIdx.x); symbol < SYMBOL_COUNT; symbol += THREADS) {
        trial.costs[symbol] = symbol_cost(symbol, trial.counts[symbol], total);
        cost += trial.costs[symbol] * trial.counts[symbol];
    }
    return {total, block_sum(cost)};
}

DEVICE uint32_t find_saving(Trial &trial, int size)
{
    const uint8_t *bytes = &trial.tile.byte(0);
    for (uint32_t hash = threadIdx.x; hash < COUNT(trial.firsts); hash += THREADS)
        trial.firsts[hash] = UINT32_MAX;
    __syncthreads();
    for (uint32_t at = threadIdx.x; static_cast<int>(at) + GRAM_SIZE <= size; at += THREADS)
        atomicMin(&trial.firsts[gram_hash(gram_at(bytes + at))], at);
    __syncthreads();
    CostedSample sample = {bytes, size, trial.tile.runs, trial.costs, trial.firsts};
    return block_sum(search_saving(&sample, static_cast<int>(threadIdx.x)));
}

DEVICE void add_once(SurveySum *sum, SurveySum value)
{
    if (threadIdx.x == 0)
        atomicAdd(sum, value);
}

__global__ void __launch_bounds__(THREADS) survey_samples(SurveyParams params)
{
    __shared__ Trial trial;
    Tile sample = this_tile(params.map);
    PngJob &job = params.jobs[sample.picture];
    if (job.has_midtones)
        return;
    int size = sample_size(job.data_size);
    SurveySum costs[FILTER_COUNT];
    for (int filter = FILTER_NONE; filter < FILTER_COUNT; filter++) {
        Tally tally = run_trial(job, sample.index, static_cast<RowFilter>(filter), trial);
        costs[filter] = tally.cost;
        add_once(&job.survey.costs[filter], tally.cost);
        add_once(&job.survey.symbols[filter], tally.symbols);
        if (filter == FILTER_NONE)
            add_once(&job.survey.searched_plain, costs[filter] - find_saving(trial, size));
    }
    RowFilter best = cheapest_filter(costs);
    if (best != FILTER_COUNT - 1) /* whose trial is still there */
        run_trial(job, sample.index, best, trial);
    add_once(&job.survey.searched_filtered, costs[best] - find_saving(trial, size));
}

} // namespace

bool png_survey_record(Recorder *recorder, Staged<PngJob> jobs, int count)
{
    SurveyParams params = {jobs.device, {}};
    auto samples = [](const PngJob &job) { return sample_count(job.data_size); };
    return map_png_tiles(recorder, jobs.host, count, &params.map, samples) &&
           recorder_launch(recorder, survey_samples, {params.map.blocks, THREADS}, params);
}
