#include "codec/png/survey.h"

#include "codec/png/filter.h"
#include "codec/png/tile.h"

/* A sample with one filter. */
typedef struct {
    uint8_t bytes[SAMPLE_SIZE];
    ParsedTile tile;
    uint16_t costs[SYMBOL_COUNT];
    uint32_t symbols;
} Trial;

/* Gives the quick coder's cost. */
static uint32_t run_trial(const Image *picture, uint32_t sample, RowFilter filter, Trial *trial)
{
    size_t data_size = filtered_size(picture->shape);
    int size = sample_size(data_size);
    for (int at = 0; at < size; at += STRIP_SIZE)
        filter_part(picture, filter, strip_start(data_size, sample, at / STRIP_SIZE),
                    min_int(size - at, STRIP_SIZE), trial->bytes + at);
    tile_parse((Bytes){trial->bytes, (size_t)size}, &trial->tile);
    SymbolCounts counts = {0};
    for (int piece = 0; piece * PIECE_SIZE < size; piece++)
        tile_count_piece(&trial->tile, piece, &counts);

    uint32_t total = 0, cost = 0;
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        total += count_of(&counts, symbol);
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        trial->costs[symbol] = (uint16_t)symbol_cost(symbol, count_of(&counts, symbol), total);
        cost += trial->costs[symbol] * count_of(&counts, symbol);
    }
    trial->symbols = total;
    return cost;
}

static uint32_t find_saving(const Trial *trial)
{
    int size = trial->tile.size;
    uint32_t firsts[1 << GRAM_HASH_BITS];
    for (int at = size - GRAM_SIZE; at >= 0; at--)
        firsts[gram_hash(gram_at(trial->bytes + at))] = (uint32_t)at;
    CostedSample sample = {trial->bytes, size, trial->tile.runs, trial->costs, firsts};
    uint32_t saving = 0;
    for (int piece = 0; piece * PIECE_SIZE < size; piece++)
        saving += search_saving(&sample, piece);
    return saving;
}

static void survey_sample(const Image *picture, uint32_t sample, Survey *survey)
{
    Trial trials[FILTER_COUNT];
    SurveySum costs[FILTER_COUNT];
    for (RowFilter filter = FILTER_NONE; filter < FILTER_COUNT; filter++) {
        costs[filter] = run_trial(picture, sample, filter, &trials[filter]);
        survey->costs[filter] += costs[filter];
        survey->symbols[filter] += trials[filter].symbols;
    }
    RowFilter best = cheapest_filter(costs);
    survey->searched_plain += costs[FILTER_NONE] - find_saving(&trials[FILTER_NONE]);
    survey->searched_filtered += costs[best] - find_saving(&trials[best]);
}

Survey survey_picture(const Image *picture)
{
    Survey survey = {0};
    for (uint32_t sample = 0; sample < sample_count(filtered_size(picture->shape)); sample++)
        survey_sample(picture, sample, &survey);
    return survey;
}
